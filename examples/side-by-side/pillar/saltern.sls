# `master keys token` prints the fingerprint and a token.
saltern:
  master: salt.example.com:4516
  fingerprint: "ab:cd:..."
  token: "..."
