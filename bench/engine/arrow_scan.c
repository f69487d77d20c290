#include "arrow_scan.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

// The part of DuckDB's C API that is used here. Its handles are pointers.
typedef void *handle;
typedef void (*callback)(handle);
handle duckdb_create_table_function(void);
void duckdb_destroy_table_function(handle *);
void duckdb_table_function_set_name(handle, const char *);
void duckdb_table_function_set_extra_info(handle, void *, callback);
void duckdb_table_function_set_bind(handle, callback);
void duckdb_table_function_set_init(handle, callback);
void duckdb_table_function_set_local_init(handle, callback);
void duckdb_table_function_set_function(handle, void (*)(handle, handle));
void duckdb_table_function_supports_projection_pushdown(handle, bool);
int duckdb_register_table_function(handle, handle);
void *duckdb_bind_get_extra_info(handle);
void duckdb_bind_add_result_column(handle, const char *, handle);
void duckdb_bind_set_cardinality(handle, uint64_t, bool);
void duckdb_bind_set_error(handle, const char *);
void *duckdb_init_get_extra_info(handle);
uint64_t duckdb_init_get_column_count(handle);
uint64_t duckdb_init_get_column_index(handle, uint64_t);
void duckdb_init_set_init_data(handle, void *, callback);
void duckdb_init_set_max_threads(handle, uint64_t);
void *duckdb_function_get_extra_info(handle);
void *duckdb_function_get_init_data(handle);
void *duckdb_function_get_local_init_data(handle);
void duckdb_function_set_error(handle, const char *);
handle duckdb_schema_from_arrow(handle, Schema *, handle *);
handle duckdb_data_chunk_from_arrow(handle, Array *, handle, handle *);
void duckdb_destroy_arrow_converted_schema(handle *);
void duckdb_destroy_error_data(handle *);
void duckdb_destroy_data_chunk(handle *);
void duckdb_destroy_logical_type(handle *);
handle duckdb_data_chunk_get_vector(handle, uint64_t);
void duckdb_data_chunk_set_size(handle, uint64_t);
handle duckdb_vector_get_column_type(handle);
void duckdb_vector_reference_vector(handle, handle);
uint64_t duckdb_vector_size(void);

// A Scan is shared by the threads, which each claim whole records.
typedef struct {
	atomic_llong next_record;
	uint64_t column_count, columns[];
} Scan;

typedef struct {
	Array *record;
	int64_t row;
} Cursor;

static const char *conversion_failed = "cannot convert an Arrow column";

static void keep_array(Array *array) { array->release = NULL; }

// Converts rows of a column with the code behind DuckDB's own arrow_scan.
static handle convert(Table *table, Cursor at, uint64_t column, int64_t rows) {
	Array slice = *at.record->children[column], *children = &slice;
	slice.offset += at.row;
	slice.length = rows;
	Array parent = *at.record;
	parent.length = rows;
	parent.n_children = 1;
	parent.children = &children;
	parent.release = keep_array;
	handle chunk = NULL;
	handle error = duckdb_data_chunk_from_arrow(table->connection, &parent, table->column_schemas[column], &chunk);
	duckdb_destroy_error_data(&error);
	return chunk;
}

static void bind(handle info) {
	Table *table = duckdb_bind_get_extra_info(info);
	for (int64_t i = 0; i < table->schema.n_children; i++) {
		handle chunk = convert(table, (Cursor){table->records, 0}, i, 0);
		if (chunk == NULL) {
			return duckdb_bind_set_error(info, conversion_failed);
		}
		handle type = duckdb_vector_get_column_type(duckdb_data_chunk_get_vector(chunk, 0));
		duckdb_bind_add_result_column(info, table->schema.children[i]->name, type);
		duckdb_destroy_logical_type(&type);
		duckdb_destroy_data_chunk(&chunk);
	}
	uint64_t rows = 0;
	for (int64_t i = 0; i < table->record_count; i++) {
		rows += table->records[i].length;
	}
	duckdb_bind_set_cardinality(info, rows, true);
}

static void start_scan(handle info) {
	Table *table = duckdb_init_get_extra_info(info);
	uint64_t count = duckdb_init_get_column_count(info);
	Scan *scan = calloc(1, sizeof(Scan) + count * sizeof(uint64_t));
	scan->column_count = count;
	for (uint64_t i = 0; i < count; i++) {
		scan->columns[i] = duckdb_init_get_column_index(info, i);
	}
	duckdb_init_set_init_data(info, scan, free);
	duckdb_init_set_max_threads(info, table->record_count);
}

static void start_thread(handle info) { duckdb_init_set_init_data(info, calloc(1, sizeof(Cursor)), free); }

static void next_chunk(handle info, handle output) {
	Table *table = duckdb_function_get_extra_info(info);
	Scan *scan = duckdb_function_get_init_data(info);
	Cursor *cursor = duckdb_function_get_local_init_data(info);
	while (cursor->record == NULL || cursor->row == cursor->record->length) {
		int64_t next = atomic_fetch_add(&scan->next_record, 1);
		if (next >= table->record_count) {
			return duckdb_data_chunk_set_size(output, 0);
		}
		*cursor = (Cursor){&table->records[next], 0};
	}
	uint64_t rows = cursor->record->length - cursor->row;
	if (rows > duckdb_vector_size()) {
		rows = duckdb_vector_size();
	}
	for (uint64_t i = 0; i < scan->column_count; i++) {
		if (scan->columns[i] >= (uint64_t)table->schema.n_children) {
			continue; // The row id, which count(*) asks for and never reads.
		}
		handle chunk = convert(table, *cursor, scan->columns[i], rows);
		if (chunk == NULL) {
			return duckdb_function_set_error(info, conversion_failed);
		}
		duckdb_vector_reference_vector(duckdb_data_chunk_get_vector(output, i), duckdb_data_chunk_get_vector(chunk, 0));
		duckdb_destroy_data_chunk(&chunk);
	}
	cursor->row += rows;
	duckdb_data_chunk_set_size(output, rows);
}

int register_table(Table *table, const char *name) {
	table->column_schemas = calloc(table->schema.n_children, sizeof(handle));
	for (int64_t i = 0; i < table->schema.n_children; i++) {
		Schema column = table->schema;
		column.n_children = 1;
		column.children += i;
		handle error = duckdb_schema_from_arrow(table->connection, &column, &table->column_schemas[i]);
		if (error != NULL) {
			duckdb_destroy_error_data(&error);
			return 1;
		}
	}
	handle function = duckdb_create_table_function();
	duckdb_table_function_set_name(function, name);
	duckdb_table_function_set_extra_info(function, table, NULL);
	duckdb_table_function_set_bind(function, bind);
	duckdb_table_function_set_init(function, start_scan);
	duckdb_table_function_set_local_init(function, start_thread);
	duckdb_table_function_set_function(function, next_chunk);
	duckdb_table_function_supports_projection_pushdown(function, true);
	int state = duckdb_register_table_function(table->connection, function);
	duckdb_destroy_table_function(&function);
	return state;
}

void free_table(Table *table) {
	for (int64_t i = 0; i < table->schema.n_children; i++) {
		duckdb_destroy_arrow_converted_schema(&table->column_schemas[i]);
	}
	for (int64_t i = 0; i < table->record_count; i++) {
		table->records[i].release(&table->records[i]);
	}
	table->schema.release(&table->schema);
	free(table->column_schemas);
	free(table->records);
	free(table);
}
