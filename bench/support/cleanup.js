const steps = [];

/** Under the name that test/support knows it by: the step runs when the current measurement is over. */
export function onTestFinished(step) {
  steps.push(step);
}

export async function cleanUp() {
  for (const step of steps.splice(0).reverse()) await step();
}
