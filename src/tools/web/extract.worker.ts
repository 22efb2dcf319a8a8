import { parentPort } from 'node:worker_threads';
import { extract } from './extract.js';

parentPort?.on('message', (found) => parentPort?.postMessage(extract(found)));
