// A Parquet file can unpack to many thousand times its size, so it is measured before anything is unpacked.
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import type { ColumnMetaData, Compressors, FileMetaData, SchemaElement } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { deltaBinaryUnpack } from 'hyparquet/src/delta.js';
import { getMaxDefinitionLevel, getMaxRepetitionLevel, getSchemaPath } from 'hyparquet/src/schema.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { compressors, decompressZstd } from 'hyparquet-compressors';
import { assertCount, assertSize, LIMITS } from '../../data/limits.js';

const UNPACKED = 'once unpacked, the data';

/** None of them writes more than the page declares. */
export const DECOMPRESSORS: Compressors = {
  LZ4: compressors.LZ4,
  LZ4_RAW: compressors.LZ4_RAW,
  ZSTD: (input, length) => decompressZstd(input, new Uint8Array(length)),
  GZIP: (input, length) => gunzipSync(input, { maxOutputLength: length || 1 }),
  BROTLI: (input, length) => brotliDecompressSync(input, { maxOutputLength: length || 1 }),
};

/** In the DELTA_BYTE_ARRAY encoding, a value repeats the start of the one before it. This sums those starts. */
function repeatedBytes(
  stored: Uint8Array,
  header: ReturnType<typeof parquetHeader>,
  chunk: ColumnMetaData,
  schema: SchemaElement[],
): number {
  const v2 = header.data_page_header_v2;
  const levels = v2 ? v2.definition_levels_byte_length + v2.repetition_levels_byte_length : 0;
  const codec = v2?.is_compressed === false ? 'UNCOMPRESSED' : chunk.codec;
  if (header.uncompressed_page_size === levels) return 0;
  const page = decompressPage(stored.subarray(levels), header.uncompressed_page_size - levels, codec, DECOMPRESSORS);
  const reader = { view: new DataView(page.buffer, page.byteOffset, page.length), offset: 0 };
  const column = getSchemaPath(schema, chunk.path_in_schema);
  for (const most of v2 ? [] : [getMaxRepetitionLevel(column), getMaxDefinitionLevel(column)])
    if (most > 0) reader.offset += 4 + reader.view.getUint32(reader.offset, true);
  // The number of values follows the size of a block and the number of its parts.
  const ahead = { ...reader };
  readVarInt(ahead);
  readVarInt(ahead);
  const count = readVarInt(ahead);
  const lengths = new Int32Array(Math.min(count, LIMITS.values));
  deltaBinaryUnpack(reader, lengths.length, lengths);
  return lengths.reduce((total, length) => total + Math.abs(length), 0);
}

/** It goes by the pages' own headers, as the decoder does, and not by the totals in the footer. */
export function assertWithinLimits(path: string, file: ArrayBuffer, { row_groups, schema }: FileMetaData): void {
  let rows = 0;
  let bytes = 0;
  let values = 0;
  for (const { num_rows, columns } of row_groups) {
    assertCount(path, (rows += Number(num_rows)), 'rows');
    assertCount(path, columns.length, 'columns');
    for (const { meta_data: chunk } of columns) {
      const start = Number(chunk!.dictionary_page_offset || chunk!.data_page_offset);
      const reader = { view: new DataView(file, start, Number(chunk!.total_compressed_size)), offset: 0 };
      while (reader.offset < reader.view.byteLength - 1) {
        const header = parquetHeader(reader);
        const page = header.data_page_header ?? header.data_page_header_v2 ?? header.dictionary_page_header;
        const count = Math.abs(page?.num_values ?? 0);
        assertSize(path, (bytes += Math.abs(header.uncompressed_page_size)), LIMITS.fileBytes, UNPACKED);
        assertCount(path, (values += count), 'values');
        const stored = new Uint8Array(file, start + reader.offset, header.compressed_page_size);
        if (page?.encoding === 'DELTA_BYTE_ARRAY')
          assertSize(path, (bytes += repeatedBytes(stored, header, chunk!, schema)), LIMITS.fileBytes, UNPACKED);
        reader.offset += stored.length;
      }
    }
  }
}

/** A dictionary lets every row refer to one long text. */
export function assertTextSize(path: string, rows: readonly unknown[]): void {
  const sizeOf = (value: unknown): number => {
    if (typeof value === 'string' || value instanceof Uint8Array) return value.length;
    return value && typeof value === 'object'
      ? Object.values(value).reduce((size: number, item) => size + sizeOf(item), 0)
      : 0;
  };
  assertSize(path, sizeOf(rows), LIMITS.fileBytes, UNPACKED);
}
