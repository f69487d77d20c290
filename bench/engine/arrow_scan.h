// A DuckDB table function over Arrow records.

#include <stdint.h>

// The Arrow C data interface.
typedef struct Schema {
	const char *format, *name, *metadata;
	int64_t flags, n_children;
	struct Schema **children, *dictionary;
	void (*release)(struct Schema *);
	void *private_data;
} Schema;

typedef struct Array {
	int64_t length, null_count, offset, n_buffers, n_children;
	const void **buffers;
	struct Array **children, *dictionary;
	void (*release)(struct Array *);
	void *private_data;
} Array;

typedef struct Table {
	void *connection;
	Schema schema;
	Array *records;
	int64_t record_count;
	void **column_schemas; // DuckDB's form of each column's type.
} Table;

// Returns 0 once name() scans the table, which must outlive the database.
int register_table(Table *table, const char *name);

void free_table(Table *table);
