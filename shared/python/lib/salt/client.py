from saltern import dunders


class LocalClient:
    """Reaches the minions of the master that the module runs on."""

    def __init__(self, c_path=None, mopts=None, **kwargs):
        self.opts = mopts or dunders.opts

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.destroy()

    def destroy(self):
        """It holds nothing."""

    def cmd(self, tgt, fun, arg=(), timeout=None, tgt_type="glob", ret="", full_return=False, kwarg=None, **kwargs):
        tgt_type = kwargs.pop("expr_form", tgt_type)
        returns = dunders.salt["saltutil.cmd"](tgt, fun, list(arg), timeout, tgt_type, ret, kwarg, **kwargs)
        return {
            minion: False if one.get("failed") else one if full_return else one["ret"] for minion, one in returns.items()
        }

    def cmd_iter(self, tgt, fun, arg=(), timeout=None, tgt_type="glob", ret="", kwarg=None, **kwargs):
        returns = self.cmd(tgt, fun, arg, timeout, tgt_type, ret, True, kwarg, **kwargs)
        return ({minion: one} for minion, one in returns.items() if one)

    def cmd_batch(self, tgt, fun, arg=(), tgt_type="glob", ret="", kwarg=None, batch="10%", **kwargs):
        returns = self.cmd(tgt, fun, arg, tgt_type=tgt_type, ret=ret, kwarg=kwarg, batch=batch, **kwargs)
        return ({minion: one} for minion, one in returns.items())


get_local_client = LocalClient


class Caller:
    def __init__(self, c_path=None, mopts=None):
        self.opts = mopts or dunders.opts

    def cmd(self, fun, *args, **kwargs):
        return dunders.salt[fun](*args, **kwargs)

    function = cmd
