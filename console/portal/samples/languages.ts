import { javaSample } from './java.js';
import { nodeSample } from './node.js';
import { phpSample } from './php.js';
import { pythonSample } from './python.js';

/** Each sample is a whole program that verifies a callback and acknowledges it. */
export const SAMPLES = { Node: nodeSample, Python: pythonSample, Java: javaSample, PHP: phpSample };
export type SampleLanguage = keyof typeof SAMPLES;
