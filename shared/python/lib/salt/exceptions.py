class SaltException(Exception):
    def __init__(self, message=""):
        self.message = self.strerror = message.decode() if isinstance(message, bytes) else str(message)
        super().__init__(self.message)


class CommandExecutionError(SaltException):
    def __init__(self, message="", info=None):
        self.error, self.info = str(message), info
        super().__init__(self._with(info))
        rest = {key: value for key, value in info.items() if key != "changes"} if isinstance(info, dict) else info
        self.strerror_without_changes = self._with(rest)

    def _with(self, info):
        return "%s\n%r" % (self.error, info) if info else self.error


class SaltInvocationError(SaltException, TypeError):
    pass


class SaltRenderError(SaltException):
    def __init__(self, message, line_num=None, buf="", marker="", trace=None):
        self.error, self.line_num, self.buffer = message, line_num, buf
        super().__init__("%s (line %s)" % (message, line_num) if line_num else message)


def _define(base, names):
    globals().update((name, type(name, (base,), {"__module__": __name__})) for name in names.split())


_define(CommandExecutionError, "ArgumentValueError CheckError InvalidConfigError InvalidEntityError")
_define(
    SaltException,
    """AuthenticationError AuthorizationError CommandNotFoundError EauthAuthenticationError FileLockError InvalidKeyError
    LoaderError MinionError NotImplemented PkgParseError PublishError SaltCacheError SaltClientError SaltClientTimeout
    SaltConfigurationError SaltMasterError SaltNoMinionsFound SaltReqTimeoutError SaltRunnerError SaltWheelError
    TemplateError TimedProcTimeoutError TimeoutError""",
)
