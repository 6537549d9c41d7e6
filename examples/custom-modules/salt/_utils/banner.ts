export const banner = (text: string, width: number): string =>
  `${` ${text} `.padStart(width / 2, "*").padEnd(width, "*")}\n`;
