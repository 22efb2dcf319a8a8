import { formatSeconds } from '../ui/text/numbers.js';

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)} s`;
  const minutes = Math.round(milliseconds / 60_000);
  return minutes < 60
    ? formatSeconds(Math.round(milliseconds / 1000))
    : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}
