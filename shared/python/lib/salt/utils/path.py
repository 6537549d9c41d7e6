from saltern import channel


def which(exe=None):
    return channel.ask("which", exe) if exe else None


def which_bin(exes):
    return next(filter(None, map(which, exes)), None)
