// The machine's own users. PAM's modules may block or crash, so a child Python calls them, through ctypes.
import { UserError } from "../../../shared/errors.ts";
import { exec, which } from "../../../shared/host/exec.ts";
import { accessOptions } from "../access.options.ts";
import type { Backend } from "./backend.ts";

const LIMIT_SECONDS = 30;

/** It reads the attempt as JSON, and its last line is the groups, or null. Modules may print before that. */
const PROGRAM = `
import grp, json, os, pwd, sys
from ctypes import CDLL, CFUNCTYPE, POINTER, Structure, byref, c_char_p, c_int, c_size_t, c_void_p, cast, sizeof

HIDDEN_PROMPT, REMOTE_HOST, NO_EMPTY_PASSWORD, OUT_OF_MEMORY = 1, 4, 1, 5
attempt = json.loads(sys.stdin.buffer.read().decode())
libc, pam = CDLL(None), CDLL("libpam.so.0", mode=os.RTLD_GLOBAL)
libc.calloc.argtypes, libc.calloc.restype, libc.strdup.restype = [c_size_t, c_size_t], c_void_p, c_void_p

class Message(Structure):
    _fields_ = [("style", c_int), ("text", c_char_p)]

class Answer(Structure):
    _fields_ = [("text", c_void_p), ("code", c_int)]

Talk = CFUNCTYPE(c_int, c_int, POINTER(POINTER(Message)), POINTER(c_void_p), c_void_p)

class Conversation(Structure):
    _fields_ = [("talk", Talk), ("data", c_void_p)]

def talk(count, messages, out, _):
    out[0] = libc.calloc(count, sizeof(Answer))
    if not out[0]:
        return OUT_OF_MEMORY
    for i in range(count):
        if messages[i][0].style == HIDDEN_PROMPT:
            cast(out[0], POINTER(Answer))[i].text = libc.strdup(attempt["password"].encode())
    return 0

def groups(name):
    try:
        numbers = os.getgrouplist(name, pwd.getpwnam(name).pw_gid)
    except KeyError:
        return
    for number in numbers:
        try:
            yield grp.getgrgid(number).gr_name
        except KeyError:
            pass

handle, conversation = c_void_p(), Conversation(Talk(talk), None)
status = pam.pam_start(attempt["service"].encode(), attempt["username"].encode(), byref(conversation), byref(handle))
if status:
    sys.exit("pam_start gave the status %d." % status)
pam.pam_set_item(handle, REMOTE_HOST, attempt["address"].encode())
status = pam.pam_authenticate(handle, NO_EMPTY_PASSWORD) or pam.pam_acct_mgmt(handle, NO_EMPTY_PASSWORD)
pam.pam_end(handle, status)
libc.fflush(None)
print("\\n" + json.dumps(None if status else list(groups(attempt["username"]))))
`;

export const pam: Backend = (config) => {
  const { "auth.pam.service": service, "auth.pam.python": chosen } = accessOptions.read(config);
  const python = chosen ? which(chosen) : (which("python3", "/usr/bin") ?? which("python3"));
  if (!python) throw new UserError(`PAM needs ${chosen ?? "python3"}. Install it, or set 'auth.pam.python'.`);
  return async (attempt) => {
    const input = JSON.stringify({ ...attempt, service });
    const { stdout } = await exec([python, "-I", "-c", PROGRAM], { input, timeoutSeconds: LIMIT_SECONDS, check: true });
    return JSON.parse(stdout.trimEnd().split("\n").at(-1) ?? "") ?? undefined;
  };
};
