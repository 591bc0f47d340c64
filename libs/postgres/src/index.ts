export * from './by-index.ts';
export * from './columns.ts';
export * from './copy.ts';
export * from './database.ts';
export * from './sql.ts';
export * from './stored-offsets.ts';
export * from './forward-migration.ts';
