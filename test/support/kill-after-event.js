// Preloaded into the built program, to kill it the moment that --json has printed a line that matches KILL_AFTER.
const wanted = new RegExp(process.env.KILL_AFTER);
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = (line, ...rest) => {
  const result = write(line, ...rest);
  if (wanted.test(line)) process.kill(process.pid, 'SIGKILL');
  return result;
};
