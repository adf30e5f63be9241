import { type Collection, type Document, MongoBulkWriteError, type OptionalUnlessRequiredId } from 'mongodb';
import { DUPLICATE_KEY } from './errors.js';

/**
 * Inserts the documents whose `_id` is not in use, and returns for each whether it was inserted. Throws if that is not
 * known for all of them.
 */
export function insertNew<T extends Document>(
  collection: Collection<T>,
  documents: OptionalUnlessRequiredId<T>[],
): Promise<boolean[]> {
  return unlessDuplicate(documents, collection.insertMany(documents, { ordered: false }));
}

/** Awaits an unordered write of inserts or upserts, and returns false for each that met a duplicate `_id`. */
export async function unlessDuplicate(documents: unknown[], write: Promise<unknown>): Promise<boolean[]> {
  const written = documents.map(() => true);
  try {
    await write;
  } catch (error) {
    // The driver wraps a broken connection in the same class, with no write errors.
    if (!(error instanceof MongoBulkWriteError) || error.result.getWriteConcernError()) throw error;
    const duplicates = error.result.getWriteErrors().filter(({ code }) => code === DUPLICATE_KEY);
    const { insertedCount, upsertedCount, matchedCount } = error.result;
    if (
      insertedCount + upsertedCount + matchedCount + duplicates.length < documents.length ||
      error.code !== DUPLICATE_KEY
    )
      throw error;
    for (const { index } of duplicates) written[index] = false;
  }
  return written;
}
