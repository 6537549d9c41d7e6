// The kinds of message. The types that ride on their names are checked at both ends.

export interface Topic<Body> {
  readonly name: string;
  readonly body?: Body;
}

export interface Question<Params, Answer> extends Topic<Params> {
  readonly answer?: Answer;
}

export interface Heard<Body> {
  readonly sender: string;
  readonly body: Body;
}
