/* Preloaded, this leaves errno as a thread finds it that has waited for another one to finish
 * GLib's set-up for numbers. By itself that happens in a few percent of runs. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <locale.h>

locale_t newlocale(int category_mask, const char *locale, locale_t base)
{
    __typeof__(&newlocale) real = (__typeof__(&newlocale))dlsym(RTLD_NEXT, "newlocale");
    locale_t made = real(category_mask, locale, base);
    errno = EAGAIN;
    return made;
}
