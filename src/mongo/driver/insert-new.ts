import { type Collection, type Document, MongoBulkWriteError, type OptionalUnlessRequiredId } from 'mongodb';
import { DUPLICATE_KEY } from './errors.js';

/** Inserts each document whose `_id` is free, and says of each whether it was. Throws if that is not certain. */
export async function insertNew<T extends Document>(
  collection: Collection<T>,
  documents: OptionalUnlessRequiredId<T>[],
): Promise<boolean[]> {
  const inserted = documents.map(() => true);
  try {
    await collection.insertMany(documents, { ordered: false });
  } catch (error) {
    // The driver wraps a broken connection in the same class, with no write errors.
    if (!(error instanceof MongoBulkWriteError) || error.result.getWriteConcernError()) throw error;
    const taken = error.result.getWriteErrors().filter(({ code }) => code === DUPLICATE_KEY);
    if (error.result.insertedCount + taken.length < documents.length || error.code !== DUPLICATE_KEY) throw error;
    for (const { index } of taken) inserted[index] = false;
  }
  return inserted;
}
