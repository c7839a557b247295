"""A certificate authority that writes its files as a cluster would mount them."""

import ssl

import trustme


class Authority:
    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder, self._ca, self.file = folder, trustme.CA(), folder / "ca.crt"
        self._ca.cert_pem.write_to_path(self.file)

    def issue(self, *names, folder=None, **dates):
        """The three TLS settings for a new certificate. It replaces any that is in the folder."""
        folder = folder or self.folder
        folder.mkdir(exist_ok=True)
        leaf = self._ca.issue_cert(*(names or ["127.0.0.1"]), **dates)
        files = {
            "tls_certificate": folder / "tls.crt",
            "tls_key": folder / "tls.key",
            "tls_ca": folder / "ca.crt",
        }
        for path, pem in zip(
            files.values(), (leaf.cert_chain_pems[0], leaf.private_key_pem, self._ca.cert_pem), strict=True
        ):
            pem.write_to_path(folder / "draft")
            (folder / "draft").replace(path)
        return {name: str(path) for name, path in files.items()}

    def context(self):
        context = ssl.create_default_context()
        self._ca.configure_trust(context)
        return context
