// The `yaml` package, bent to accept what PyYAML accepts, with its complaints put in a user's words.

import type * as Yaml from "yaml";
import { limits } from "../../limits.ts";

/** A mistake at an offset of the text. */
export class YamlMistake extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** Loaded on first use and synchronously: most commands never need it. */
export const library = (): typeof Yaml => require("yaml");

/** The offsets at which the last quoted text and the last outermost flow collection began. */
interface Opened {
  quote: number;
  flow: number;
}

type LexerStep = () => Generator<string, string | null>;

/** The private parts of the lexer that are used here. The package's version is pinned. */
interface LexerParts {
  indentNext: number;
  flowLevel: number;
  pos: number;
  parseFlowCollection: LexerStep;
  parseQuotedScalar: LexerStep;
  pushIndicators(): Generator<string, number>;
  peek(length: number): string;
}

/** Lets flow collections and quoted text go on at any indentation, and notes where the last of each began. */
function relax(lexer: LexerParts, opened: Opened): void {
  let inFlow = false;
  for (const name of ["parseFlowCollection", "parseQuotedScalar"] as const) {
    const step = lexer[name];
    lexer[name] = function* () {
      if (name === "parseQuotedScalar") opened.quote = lexer.pos;
      else if (!inFlow) opened.flow = lexer.pos - 1;
      const { indentNext } = lexer;
      lexer.indentNext = 0;
      const next = yield* step.call(lexer);
      lexer.indentNext = indentNext;
      inFlow = lexer.flowLevel > 0;
      return next;
    };
  }
}

/** Makes a lone dash in a flow collection, as in `[+, -]`, a text. */
function allowLoneDash(lexer: LexerParts): void {
  const { pushIndicators } = lexer;
  lexer.pushIndicators = function* () {
    return lexer.flowLevel > 0 && /^-[,\]}]/.test(lexer.peek(2)) ? 0 : yield* pushIndicators.call(lexer);
  };
}

const ADVICE: Partial<Record<Yaml.ErrorCode, string>> = {
  BLOCK_AS_IMPLICIT_KEY:
    "A value holds ': ', or the line after it is indented too far. Quote the value, or mend the indentation.",
  MULTILINE_IMPLICIT_KEY: "A key must be followed by ': ' on its own line. Is a colon, or the blank after it, missing?",
};

function explain(error: Yaml.YAMLError, opened: Opened): YamlMistake {
  if (/^Missing closing .quote/.test(error.message)) return new YamlMistake("A quote is never closed.", opened.quote);
  const bracket = /^Flow .* end with a (.)/.exec(error.message)?.[1];
  if (bracket) return new YamlMistake(`A closing '${bracket}' is missing.`, opened.flow);
  return new YamlMistake(ADVICE[error.code] ?? `${error.message}.`, error.pos[0]);
}

const isTolerated = ({ message }: Yaml.YAMLError): boolean => message.startsWith("Comments must be separated");

/** Depth is checked while parsing: the library recurses, and a stack that overflows inside it can abort the process. */
function* tokens(text: string, lines: Yaml.LineCounter, opened: Opened): Generator<Yaml.CST.Token> {
  const { Lexer, Parser } = library();
  const [lexer, parser] = [new Lexer(), new Parser(lines.addNewLine)];
  relax(lexer as unknown as LexerParts, opened);
  allowLoneDash(lexer as unknown as LexerParts);
  lines.addNewLine(0);
  for (const lexeme of lexer.lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > limits.max_yaml_depth)
      throw new YamlMistake(`It nests over ${limits.max_yaml_depth} deep (max_yaml_depth).`, parser.offset);
  }
  yield* parser.end();
}

/** The one document of a text, with every scalar still text. */
export function parseDocument(text: string, lines: Yaml.LineCounter): Yaml.ParsedNode | null {
  const { Composer } = library();
  const opened = { quote: 0, flow: 0 };
  const composer = new Composer({ schema: "failsafe", uniqueKeys: false, merge: false, resolveKnownTags: false });
  const [document, second] = composer.compose(tokens(text, lines, opened), true, text.length);
  const error = document?.errors.find((one) => !isTolerated(one));
  if (error) throw explain(error, opened);
  if (second) throw new YamlMistake("A second document starts here, and a file may hold only one.", second.range[0]);
  return document?.contents ?? null;
}
