from saltern import dunders


class RunnerClient:
    def __init__(self, opts):
        self.opts = opts

    def cmd(self, fun, arg=None, pub_data=None, kwarg=None, print_event=True, full_return=False):
        return dunders.salt["saltutil.runner"](fun, list(arg or ()), kwarg, full_return)
