import base64
import hashlib

from salt.utils.stringutils import to_bytes


def get_hash(path, form="sha256", chunk_size=65536):
    digest = hashlib.new(form)
    with open(path, "rb") as stream:
        for chunk in iter(lambda: stream.read(chunk_size), b""):
            digest.update(chunk)
    return digest.hexdigest()


def _digest(form):
    return lambda instr: hashlib.new(form, to_bytes(instr)).hexdigest()


md5_digest, sha1_digest, sha256_digest, sha512_digest = map(_digest, ("md5", "sha1", "sha256", "sha512"))


def base64_b64encode(instr):
    return base64.b64encode(to_bytes(instr)).decode()


def base64_b64decode(instr):
    decoded = base64.b64decode(instr)
    try:
        return decoded.decode()
    except UnicodeDecodeError:
        return decoded
