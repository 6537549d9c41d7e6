/** Paragraphs of `Field: value` lines, as dpkg, debconf and apk keep them. An indented line continues a value. */
export function readStanzas(text: string): Map<string, string>[] {
  return text
    .split(/\n{2,}/)
    .map((stanza) => [...stanza.matchAll(/^([^\s:]+): ?(.*(?:\n[ \t].*)*)/gm)])
    .filter((fields) => fields.length)
    .map((fields) => new Map(fields.map(([, name = "", value = ""]) => [name, value])));
}
