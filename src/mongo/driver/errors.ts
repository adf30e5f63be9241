import {
  MongoBulkWriteError,
  MongoClientClosedError,
  MongoNetworkError,
  MongoNotConnectedError,
  MongoOperationTimeoutError,
  MongoServerError,
  MongoSystemError,
  MongoTopologyClosedError,
  MongoWriteConcernError,
} from 'mongodb';

export const DUPLICATE_KEY = 11000;

const UNREACHABLE = [
  MongoNetworkError,
  MongoSystemError,
  MongoOperationTimeoutError,
  MongoWriteConcernError,
  MongoTopologyClosedError,
  MongoNotConnectedError,
  MongoClientClosedError,
];

/** The codes that a server answers with while it shuts down, steps down or has no majority. */
const TRANSIENT_CODES = new Set([50, 64, 91, 134, 189, 262, 10107, 11600, 11602, 13435, 13436]);

/** Whether MongoDB is unavailable for now, as opposed to having refused the call. */
export function isOutage(error: unknown): boolean {
  if (UNREACHABLE.some((kind) => error instanceof kind)) return true;
  // A bulk write wraps whatever the driver threw, even a network error, and keeps it in `errorResponse`.
  if (error instanceof MongoBulkWriteError && isOutage(error.errorResponse)) return true;
  if (!(error instanceof MongoServerError)) return false;
  // A search hints at an index, which may not have been built yet when the service first starts.
  return TRANSIENT_CODES.has(Number(error.code)) || error.message.includes('hint provided does not correspond');
}

export function isQueryTimeout(error: unknown): boolean {
  return error instanceof MongoServerError && error.codeName === 'MaxTimeMSExpired';
}
