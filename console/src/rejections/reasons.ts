import type { RejectionView } from '../api/types.js';

export const REASONS: Record<RejectionView['reason'], string> = {
  invalid: 'Invalid',
  undecodable: 'Undecodable',
  too_large: 'Too large',
  conflict: 'Conflict',
  unknown_policy: 'Unknown policy',
  unknown_endpoint: 'Unknown endpoint',
  unknown_callback: 'Unknown callback',
};
