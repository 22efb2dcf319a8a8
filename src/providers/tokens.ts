export { estimateTokens } from '../runtime/context/tokens.js';
