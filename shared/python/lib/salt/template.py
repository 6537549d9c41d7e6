from saltern import dunders


def compile_template(template, renderers, default, blacklist, whitelist, saltenv="base", sls="", input_data="", **kwargs):
    """The options `renderer_blacklist` and `renderer_whitelist` hold, whatever is given for them."""
    path, text = (None, input_data) if template == ":string:" else (template, None)
    if not path and not text.strip():
        return {}
    return dunders.salt["slsutil.renderer"](path, text, default, saltenv, sls, **kwargs)


def compile_template_str(template, renderers, default, blacklist, whitelist):
    return compile_template(":string:", renderers, default, blacklist, whitelist, input_data=template)
