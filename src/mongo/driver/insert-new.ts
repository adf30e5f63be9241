import { type Collection, type Document, MongoBulkWriteError, type OptionalUnlessRequiredId } from 'mongodb';
import { DUPLICATE_KEY } from './errors.js';

/**
 * Inserts the documents whose `_id` is not in use, and returns for each whether it was inserted. Throws if that is not
 * known for all of them.
 */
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
    const duplicates = error.result.getWriteErrors().filter(({ code }) => code === DUPLICATE_KEY);
    if (error.result.insertedCount + duplicates.length < documents.length || error.code !== DUPLICATE_KEY) throw error;
    for (const { index } of duplicates) inserted[index] = false;
  }
  return inserted;
}
