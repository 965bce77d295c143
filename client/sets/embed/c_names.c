#include "client/sets/embed/c_names.h"

#include "proto/base/buf.h"
#include "proto/base/mem.h"

#include <ctype.h>
#include <string.h>

static const char keyword[] = "a keyword of C or C++";
static const char predefined[] = "a name that the compiler defines or reserves";
static const char library_name[] = "a name of the C library";

static const char keywords[] =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
    "char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr "
    "constinit continue decltype default defined delete do double dynamic_cast else enum explicit "
    "export extern false float for friend goto if inline int long mutable namespace new noexcept "
    "not not_eq nullptr operator or or_eq private protected public register reinterpret_cast "
    "requires restrict return short signed sizeof static static_assert static_cast struct switch "
    "template this thread_local throw true try typedef typeid typename typeof typeof_unqual union "
    "unsigned using virtual void volatile wchar_t while xor xor_eq";

static const char predefined_names[] = "main std linux unix i386 WIN32 WIN64 WINNT";

/*
 * If an embedded array had the name of a library function, the linker would use the array in place
 * of that function, and the program would crash on calling it.
 */
static const char library_names[] =
    "NULL offsetof size_t ptrdiff_t max_align_t nullptr_t unreachable assert errno EOF FILE "
    "abort abs aligned_alloc alloca atexit atof atoi atol atoll bsearch calloc div div_t exit free "
    "getenv labs ldiv llabs lldiv malloc mblen mbstowcs mbtowc qsort rand random realloc realpath "
    "setenv srand srandom strtod strtof strtol strtold strtoll strtoul strtoull system wcstombs "
    "wctomb bcmp bcopy bzero ffs index memchr memcmp memcpy memmove memset rindex strcat strchr "
    "strcmp strcoll strcpy strcspn strdup strerror strlen strncat strncmp strncpy strndup strpbrk "
    "strrchr strspn strstr strtok strxfrm fclose feof ferror fflush fgetc fgets fopen fprintf "
    "fputc "
    "fputs fread freopen fscanf fseek ftell fwrite getc getchar perror printf putc putchar puts "
    "remove rename rewind scanf setbuf setvbuf snprintf sprintf sscanf stderr stdin stdout tmpfile "
    "ungetc vfprintf vprintf vsnprintf vsprintf isalnum isalpha isascii isblank iscntrl isdigit "
    "isgraph islower isprint ispunct isspace isupper isxdigit toascii tolower toupper clock ctime "
    "difftime gmtime localtime mktime strftime time longjmp setjmp raise signal setlocale "
    "fpclassify isfinite isinf isnan isnormal signbit access close dup fork ioctl kill link lseek "
    "mmap munmap open pipe poll read select sleep socket stat unlink wait write";

/* Each of these also has a form that ends in f, and one that ends in l. */
static const char math_functions[] =
    "acos acosh asin asinh atan atan2 atanh cabs carg cbrt ceil cexp cimag clog conj copysign cos "
    "cosh cpow creal csqrt erf erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp "
    "hypot ilogb ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan "
    "nearbyint nextafter pow remainder remquo rint round scalbn sin sincos sinh sqrt tan tanh "
    "tgamma trunc";

static void add_words(struct table *table, const char *words, const char *ending,
                      const char *phrase)
{
    struct buf name = {0};
    for (struct slice rest = slice_of(words), word; slice_split(&rest, ' ', &word);) {
        name.size = 0;
        buf_printf(&name, "%.*s%s", SLICE_FORMAT(word), ending);
        table_put(table, buf_slice(&name), mem_unconst(phrase));
    }
    buf_close(&name);
}

void c_names_add_reserved(struct table *table)
{
    add_words(table, keywords, "", keyword);
    add_words(table, predefined_names, "", predefined);
    add_words(table, library_names, "", library_name);
    add_words(table, math_functions, "", library_name);
    add_words(table, math_functions, "f", library_name);
    add_words(table, math_functions, "l", library_name);
}

/* Skips what <stdint.h> puts after "int" or "INT": a width such as "_fast16", or "ptr" or "max". */
static const char *after_width(const char *text)
{
    if (text_starts_any_case(text, "ptr") || text_starts_any_case(text, "max"))
        return text + strlen("ptr");
    if (text_starts_any_case(text, "_least"))
        text += strlen("_least");
    else if (text_starts_any_case(text, "_fast"))
        text += strlen("_fast");
    return isdigit((unsigned char)*text) ? text + strspn(text, "0123456789") : NULL;
}

static bool is_of_stdint(const char *name)
{
    static const char *const others[] = {"SIZE", "PTRDIFF", "SIG_ATOMIC", "WCHAR", "WINT"};
    const char *type = name + (name[0] == 'u' || name[0] == 'U');
    const char *ending =
        text_starts_any_case(type, "int") ? after_width(type + strlen("int")) : NULL;
    if (ending != NULL && type[0] == 'i')
        return text_equal(ending, "_t");
    for (size_t i = 0; i < COUNT_OF(others) && ending == NULL; i++)
        ending = text_after(name, others[i]);
    return ending != NULL && (text_equal(ending, "_MIN") || text_equal(ending, "_MAX") ||
                              text_equal(ending, "_WIDTH") || text_equal(ending, "_C"));
}

/*
 * C reserves every name that starts with two underscores, or with an underscore and a capital. Of
 * the first kind, only the forms that compilers really use are refused, because a variant name in a
 * non-Latin script becomes a run of underscores in C.
 */
static bool is_of_compiler(const char *name)
{
    const char *rest = text_after(name, "__");
    if (rest != NULL)
        return isalpha((unsigned char)rest[0]) &&
               (text_after(rest, "builtin_") != NULL || strstr(rest, "__") != NULL ||
                strchr(rest, '_') == NULL);
    return name[0] == '_' && isupper((unsigned char)name[1]);
}

const char *c_name_reserved_by_form(const char *name)
{
    if (is_of_stdint(name))
        return library_name;
    return is_of_compiler(name) ? predefined : NULL;
}
