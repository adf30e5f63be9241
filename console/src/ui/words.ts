/** What the shared components say by themselves. The portal replaces these with its language's before it renders. */
export const words = {
  pageTitle: (title: string) => `${title} · callbackd`,
  close: 'Close',
  goBack: 'Go back',
  tryAgain: 'Try again',
  loading: (what: string) => `Loading ${what}`,
  couldNotLoad: (what: string) => `Could not load ${what}`,
  pages: 'Pages',
  firstPage: 'First',
  previousPage: 'Previous',
  nextPage: 'Next',
  noNextPage: 'This is the last page.',
  copy: (what: string) => `Copy the ${what}`,
  copied: (what: string) => `Copied the ${what}.`,
  copyByHand: 'Copy this:',
};
