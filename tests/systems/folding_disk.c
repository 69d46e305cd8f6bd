/* Makes Linux treat names as other systems' disks do, in Python and in git alike. It is loaded with LD_PRELOAD.

   Below a folder named   Case      Composed and decomposed accents
   apfs-disk              ignored   Either finds the file, which keeps the form that it was given
   hfs-disk               ignored   Either finds the file, which is stored decomposed
   ntfs-disk              ignored   Two names

   Beyond ASCII it knows only the letter e with an acute accent. */

#define _GNU_SOURCE
#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LONGEST 8192
#define HERE (-100)
#define NEXT(name) ({ static long (*next)(); next = next ? next : dlsym(RTLD_NEXT, #name); next; })
#define STORED(folder, path) stored(folder, path, (char[LONGEST]){""})

enum disk { PLAIN, APFS, HFS, NTFS };

static enum disk disk_named(const char *name) {
    return !strcmp(name, "apfs-disk") ? APFS : !strcmp(name, "hfs-disk") ? HFS : !strcmp(name, "ntfs-disk") ? NTFS : PLAIN;
}

static char *respell(const char *name, char *result, int lowers, int decomposes) {
    char *end = result;
    for (; *name; name++) {
        if (name[0] == '\xc3' && (name[1] == '\xa9' || name[1] == '\x89')) {
            int is_small = *++name == '\xa9' || lowers;
            end = stpcpy(end, decomposes ? (is_small ? "e\xcc\x81" : "E\xcc\x81") : is_small ? "\xc3\xa9" : "\xc3\x89");
        } else {
            *end++ = lowers && isascii(*name) ? tolower(*name) : *name;
        }
    }
    *end = 0;
    return result;
}

/* Adds to the path of a folder the entry that this disk takes the name for. */
static void descend(char *path, const char *name, enum disk disk) {
    char wanted[LONGEST], other[LONGEST], *end = strchr(path, 0);
    DIR *folder;
    *end = '/';
    respell(name, end + 1, 0, disk == HFS);
    if (disk == PLAIN || !(int)NEXT(access)(path, F_OK)) return;
    *end = 0;
    folder = (DIR *)NEXT(opendir)(path);
    *end = '/';
    respell(name, wanted, 1, disk != NTFS);
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        if (!strcmp(wanted, respell(entry->d_name, other, 1, disk != NTFS))) strcpy(end + 1, entry->d_name);
    if (folder) closedir(folder);
}

static const char *stored(int folder, const char *path, char *result) {
    char whole[LONGEST] = "", link[32], *rest;
    enum disk disk = PLAIN;
    int error = errno;
    if (!path || !*path || strlen(path) > LONGEST / 4) return path;
    if (*path != '/') {
        snprintf(link, sizeof link, folder == HERE ? "/proc/self/cwd" : "/proc/self/fd/%d", folder);
        NEXT(readlink)(link, whole, LONGEST / 4);
    }
    strcat(strcat(whole, "/"), path);
    if (strstr(whole, "-disk/"))
        for (char *name = strtok_r(whole, "/", &rest); name; name = strtok_r(NULL, "/", &rest)) {
            descend(result, name, disk);
            disk = disk ? disk : disk_named(name);
        }
    errno = error;
    return disk ? strcat(result, strchr(path, 0)[-1] == '/' ? "/" : "") : path;
}

/* Each argument of these functions fits in a register, so one signature serves for all. */
#define PATH_FIRST(name) \
    long name##_(const char *path, long b, long c, long d) __asm__(#name); \
    long name##_(const char *path, long b, long c, long d) { return NEXT(name)(STORED(HERE, path), b, c, d); }
#define PATH_SECOND(name, folder) \
    long name##_(long a, const char *path, long c, long d, long e) __asm__(#name); \
    long name##_(long a, const char *path, long c, long d, long e) { return NEXT(name)(a, STORED(folder, path), c, d, e); }

PATH_FIRST(open) PATH_FIRST(open64) PATH_FIRST(__open_2) PATH_FIRST(__open64_2) PATH_FIRST(fopen) PATH_FIRST(fopen64)
PATH_FIRST(stat) PATH_FIRST(stat64) PATH_FIRST(lstat) PATH_FIRST(lstat64) PATH_FIRST(access) PATH_FIRST(readlink)
PATH_FIRST(opendir) PATH_FIRST(chdir) PATH_FIRST(mkdir) PATH_FIRST(rmdir) PATH_FIRST(unlink) PATH_FIRST(chmod)
PATH_FIRST(listxattr)
PATH_SECOND(openat, a) PATH_SECOND(openat64, a) PATH_SECOND(fstatat, a) PATH_SECOND(fstatat64, a) PATH_SECOND(statx, a)
PATH_SECOND(unlinkat, a) PATH_SECOND(utimensat, a) PATH_SECOND(symlink, HERE)

/* A Python that was built for an older C library calls these. */
int __xstat64(int version, const char *path, void *status) { return NEXT(stat64)(STORED(HERE, path), status); }
int __lxstat64(int version, const char *path, void *status) { return NEXT(lstat64)(STORED(HERE, path), status); }

int link(const char *old, const char *new) { return NEXT(link)(STORED(HERE, old), STORED(HERE, new)); }

int renameat2(int here, const char *old, int there, const char *new, unsigned flags) {
    char found[LONGEST] = "";
    const char *source = STORED(here, old), *target = stored(there, new, found), *name = strrchr(new, '/');
    /* A file that is renamed to another spelling of its own name takes that spelling. */
    if (target == found && !flags && !strcmp(source, target))
        respell(name ? name + 1 : new, strrchr(found, '/') + 1, 0, !!strstr(found, "/hfs-disk/"));
    return NEXT(renameat2)(here, source, there, target, flags);
}

int rename(const char *old, const char *new) { return renameat2(HERE, old, HERE, new, 0); }
