// Ties an RPC's name to its request and its response.

/** What the gateway serves to the page. The proto's other services are internal. */
interface Services {
  AccessLogService: api.AccessLogService;
  AuditService: api.AuditService;
  CheckService: api.CheckService;
  ClusteringService: api.ClusteringService;
  ComparisonService: api.ComparisonService;
  ComputeService: api.ComputeService;
  DeletionService: api.DeletionService;
  EmbeddingService: api.EmbeddingService;
  ExperimentService: api.ExperimentService;
  FilterService: api.FilterService;
  FixService: api.FixService;
  GoldService: api.GoldService;
  HintService: api.HintService;
  ModelService: api.ModelService;
  OperationService: api.OperationService;
  ProjectService: api.ProjectService;
  RecallService: api.RecallService;
  RuleService: api.RuleService;
  SheetService: api.SheetService;
  StudyService: api.StudyService;
  TokenService: api.TokenService;
  UploadService: api.UploadService;
}

/** Such as "RuleService/GetDataset". */
type Rpc = { [S in keyof Services]: `${S}/${keyof Services[S] & string}` }[keyof Services];

type Signature<M extends Rpc> = M extends `${infer S extends keyof Services}/${infer Name}`
  ? Services[S][Name & keyof Services[S]]
  : never;

/** A request may leave out any field. */
type RequestOf<M extends Rpc> = Signature<M> extends (request: infer R) => unknown ? DeepPartial<R> : never;

/** A response has its zeros and empty lists. It lacks only unset messages, `optional` fields and oneofs. */
type ResponseOf<M extends Rpc> = Signature<M> extends (request: never) => Promise<infer R> ? R : never;

type RpcReturning<Response> = { [M in Rpc]: ResponseOf<M> extends Response ? M : never }[Rpc];

type DeepPartial<T> = T extends (infer Item)[]
  ? DeepPartial<Item>[]
  : T extends object
    ? { [K in keyof T]?: DeepPartial<T[K]> }
    : T;

/** Refuses a field that `Allowed` lacks. TypeScript does so only in a literal, not in a variable or a spread. */
type Exact<Given, Allowed> = Given & KnownFields<Given, Allowed>;

/** A map or a `Struct` takes any key. */
type KnownFields<Given, Allowed> = string extends keyof Allowed
  ? unknown
  : Given extends (infer Item)[]
    ? KnownFields<Item, Allowed[number & keyof Allowed]>[]
    : Given extends object
      ? { [K in keyof Given]: K extends keyof Allowed ? KnownFields<Given[K], Allowed[K]> : "no such field" }
      : unknown;

/** A function that wraps `call` and supplies its options. */
type Caller = <M extends Rpc, R extends RequestOf<M>>(
  method: M,
  request: Exact<R, RequestOf<M>>,
) => Promise<ResponseOf<M>>;

/** The names of a message's fields that hold a `Value`. */
type FieldOf<Message, Value> = {
  [K in keyof Message]-?: Message[K] extends Value ? K : never;
}[keyof Message];

/** A table with an entry for some of an enum's values. */
type ByEnum<Enum extends string, Entry> = Partial<Record<Enum, Entry>>;
