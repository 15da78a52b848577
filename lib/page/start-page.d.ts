/** Built by `modules/start-page.ts`. */
declare module 'virtual:start-page' {
  const startPage: typeof import('./start.ts').startPage;
  export default startPage;
}
