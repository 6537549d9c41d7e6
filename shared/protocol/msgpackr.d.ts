// The build of msgpackr that compiles no code from what it reads ships without types.
declare module "msgpackr/index-no-eval" {
  export * from "msgpackr";
}
