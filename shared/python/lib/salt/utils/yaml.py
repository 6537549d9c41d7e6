"""Salt's YAML, read and written by the parent, so that it needs no PyYAML."""
from salt.exceptions import CommandExecutionError
from salt.utils.stringutils import to_str
from saltern import channel


class YAMLError(Exception):
    pass


def safe_load(stream, Loader=None):
    try:
        return channel.ask("loadYaml", to_str(stream.read() if hasattr(stream, "read") else stream))
    except CommandExecutionError as error:
        raise YAMLError(str(error)) from None


def safe_dump(
    data,
    stream=None,
    default_flow_style=None,
    sort_keys=True,
    allow_unicode=True,
    width=None,
    indent=None,
    explicit_start=False,
):
    text = channel.ask("dumpYaml", data, default_flow_style, sort_keys, allow_unicode, width, indent, explicit_start)
    if stream is None:
        return text
    stream.write(text)
    return None


load, dump = safe_load, safe_dump


class SaltYamlSafeLoader:
    """All that PyYAML's `yaml.load(stream, Loader=...)` asks of a loader."""

    def __init__(self, stream, dictclass=dict):
        self._stream = stream

    def get_single_data(self):
        return safe_load(self._stream)

    def dispose(self):
        self._stream = None
