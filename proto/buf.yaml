version: v2
lint:
  use:
    - STANDARD
    - COMMENTS
  # Google's AIPs return the resource itself, and the gateway forwards some calls unchanged.
  except:
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use:
    - FILE
