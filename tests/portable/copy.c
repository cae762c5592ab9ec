/* On Windows: copies a file, and so is a stub for a compiler. */
#include <windows.h>

int main(int argc, char **argv) { return argc == 3 && !CopyFileA(argv[1], argv[2], FALSE); }
