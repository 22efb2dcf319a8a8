/** The small DOM that Readability comes with, and runs on in Firefox. It parses only well-formed markup. */
declare module '@mozilla/readability/JSDOMParser.js' {
  export default class JSDOMParser {
    parse(markup: string, url: string): Document;
  }
}
