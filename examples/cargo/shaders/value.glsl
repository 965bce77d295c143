#define VALUE 42u
