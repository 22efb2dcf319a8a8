import { INTERFACES } from './interfaces/index.js';
import { rounded, table } from './table.js';

/** Two runs of one program differ by this much. */
const WITHIN_NOISE = 0.8;

const sizeOf = ({ sizes, unit }, at) => `${sizes[at].toLocaleString('en')} ${unit}`;
const cellOf = ({ wallMs, cpuMs, peakMiB }) =>
  [wallMs, ...(peakMiB > 0 ? [Math.round(cpuMs), Math.round(peakMiB)] : [])].map(rounded).join(' / ');

/** `figures` has a list, by size, for each interface, floor and peer that was measured. */
export function matrixOf(results) {
  const lines = results.flatMap(({ scenario, figures }) =>
    scenario.sizes.map((_, at) => [
      at === 0 ? scenario.name : '',
      sizeOf(scenario, at),
      ...Object.keys(INTERFACES).map((name) => (figures[name] ? cellOf(figures[name][at]) : '')),
      Object.entries(figures)
        .filter(([name]) => !INTERFACES[name])
        .map(([name, bySize]) => `${name}: ${cellOf(bySize[at])}`)
        .join('; '),
    ]),
  );
  return table(['Feature', 'Size', ...Object.values(INTERFACES).map(({ title }) => title), 'Beside'], lines);
}

export function rowsOf({ scenario, figures }) {
  const { name, sizes, growth = sizes[1] / sizes[0], beside = [] } = scenario;
  const row = (via, what, ours, peer, unit, target) => ({
    name: `${name}, ${INTERFACES[via].title}: ${what}`,
    ...{ ours, peer, unit, target, ratio: peer / ours },
  });
  const measured = Object.keys(INTERFACES).filter((via) => figures[via]);
  return measured.flatMap((via) => {
    const times = figures[via].map(({ wallMs }) => wallMs);
    const others = beside.filter((other) => figures[other.name] && via in other.targets);
    return [
      row(via, 'growth (the most allowed)', times[1] / times[0], growth, 'times', WITHIN_NOISE),
      ...others.flatMap((other) =>
        figures[other.name].map(({ wallMs }, at) =>
          row(via, `${sizeOf(scenario, at)} (${other.name})`, times[at], wallMs, 'ms', other.targets[via]),
        ),
      ),
    ];
  });
}
