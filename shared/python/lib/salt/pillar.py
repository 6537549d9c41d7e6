from saltern import channel


class Pillar:
    def __init__(self, opts, grains, minion_id, saltenv=None, funcs=None, pillar_override=None, pillarenv=None):
        self._request = minion_id, grains, saltenv, pillarenv, pillar_override, opts.get("ext_pillar")

    def compile_pillar(self, ext=True):
        return channel.ask("compilePillar", *self._request[:-1], self._request[-1] if ext else [])


get_pillar = Pillar
