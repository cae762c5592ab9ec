// Validates an input by the input.spec beside this file, from which it was generated.
//
// Usage: input_spec [spec_group=NAME...] < INPUT
// It exits with 42 if the input is valid, and with 43 if not. Each spec_group adds the constraints
// under one of the spec's headings.
//
// If this is built with -DRUNS_VALIDATOR, the other arguments are the command of a further
// validator. That gets each input that the spec accepts, and gives the exit status.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#ifdef RUNS_VALIDATOR
#include <unistd.h>
#endif

// Arithmetic

__extension__ typedef __int128 Int;
__extension__ typedef unsigned __int128 Unsigned;

// No number in an input may be further from zero than 10^36.
const Int number_limit = Int(1000000000000000000) * 1000000000000000000;

// An overflow, or a divisor below 1, gives a number that does not exist. It passes no comparison.
struct Number {
    Int value;
    bool exists;

    Number(Int own = 0, bool is_computed = true) : value(own), exists(is_computed) {}
};

const Number no_number(0, false);

// A constant that is too large for a literal, from the halves of its two's complement.
Number wide(Unsigned high, Unsigned low) { return Int(high << 64 | low); }

Number add(Number a, Number b) {
    bool overflows = __builtin_add_overflow(a.value, b.value, &a.value);
    return Number(a.value, a.exists && b.exists && !overflows);
}

Number subtract(Number a, Number b) {
    bool overflows = __builtin_sub_overflow(a.value, b.value, &a.value);
    return Number(a.value, a.exists && b.exists && !overflows);
}

Number multiply(Number a, Number b) {
    bool overflows = __builtin_mul_overflow(a.value, b.value, &a.value);
    return Number(a.value, a.exists && b.exists && !overflows);
}

// This rounds down, where C++ rounds towards zero.
Number divide(Number a, Number b) {
    if (!a.exists || !b.exists || b.value < 1) return no_number;
    return a.value / b.value - (a.value % b.value < 0);
}

Number modulo(Number a, Number b) {
    if (!a.exists || !b.exists || b.value < 1) return no_number;
    Int rest = a.value % b.value;
    return rest < 0 ? rest + b.value : rest;
}

Number power(Number base, Number exponent) {
    if (!base.exists || !exponent.exists) return no_number;
    if (exponent.value < 0 || exponent.value > 0xffffffff) return no_number;
    Number result = 1;
    for (Int left = exponent.value; left > 0; left /= 2) {
        if (left % 2 == 1) result = multiply(result, base);
        base = multiply(base, base);
    }
    return result;
}

Number minimum(Number a, Number b) {
    return Number(std::min(a.value, b.value), a.exists && b.exists);
}

Number maximum(Number a, Number b) {
    return Number(std::max(a.value, b.value), a.exists && b.exists);
}

bool at_most(Number a, Number b) { return a.exists && b.exists && a.value <= b.value; }

bool is_nonzero(Number a) { return a.exists && a.value != 0; }

// Reading

std::string input;
// The offsets of the next byte, and of the value that was read last.
std::size_t at, latest;
bool needs_space;

// Each variable's latest value. That of a text is its length, and a decimal's is in units of its
// last digit.
std::vector<Number> v(@VARIABLE_COUNT@);
std::vector<std::string> texts(v.size());

[[noreturn]] void reject(std::size_t offset, const std::string &reason) {
    std::size_t line = 1, column = 1;
    for (std::size_t i = 0; i < offset; i++) {
        line += input[i] == '\n';
        column = input[i] == '\n' ? 1 : column + 1;
    }
    std::fprintf(stderr, "line %zu, column %zu: %s\n", line, column, reason.c_str());
    std::exit(43);
}

[[noreturn]] void expected(const char *wanted) { reject(at, std::string("expected ") + wanted); }

void require(bool holds, const char *constraint) {
    if (!holds) reject(latest, std::string("the input breaks ") + constraint);
}

// A literal's bytes, which may include a zero.
struct Bytes {
    const char *start;
    std::size_t length;

    template <std::size_t Size>
    Bytes(const char (&literal)[Size]) : start(literal), length(Size - 1) {}

    bool holds(char byte) const { return std::find(start, start + length, byte) != start + length; }

    bool is_next() const { return input.compare(at, length, start, length) == 0; }
};

// A std::string has a zero after its end, so the end of the input counts as a separator too.
bool is_separator(std::size_t offset) { return static_cast<unsigned char>(input[offset]) <= ' '; }

bool at_end() { return at == input.size(); }

bool take(char byte) {
    if (at_end() || input[at] != byte) return false;
    at++;
    return true;
}

bool has_word(Bytes word) { return word.is_next() && is_separator(at + word.length); }

bool take_line(Bytes line) {
    if (!line.is_next() || input[at + line.length] != '\n') return false;
    at += line.length + 1;
    return true;
}

void start_value() {
    if (needs_space && !take(' ')) expected("a space and a further value");
    needs_space = true;
    latest = at;
}

void end_line() {
    if (!take('\n')) expected("the end of the line");
    needs_space = false;
}

void read_word(Bytes word, const char *wanted) {
    start_value();
    if (!has_word(word)) expected(wanted);
    at += word.length;
}

// Any value above the limit is as wrong as another, so it stays there and cannot overflow.
void append_digit(Int &value, int digit) { value = std::min(10 * value + digit, number_limit + 1); }

// Returns how many there were.
std::size_t read_digits(Int &value) {
    std::size_t start = at;
    for (; input[at] >= '0' && input[at] <= '9'; at++) append_digit(value, input[at] - '0');
    return at - start;
}

// It has from `least` to `most` decimals, and no `+`, leading zero or `-0`.
void read_number(std::size_t slot, std::size_t least, std::size_t most, const char *wanted) {
    start_value();
    bool is_negative = take('-');
    bool starts_with_zero = input[at] == '0';
    Int value = 0;
    std::size_t digits = read_digits(value);
    bool has_point = take('.');
    std::size_t decimals = read_digits(value);
    for (std::size_t place = decimals; place < most; place++) append_digit(value, 0);

    bool has_whole_part = digits == 1 || (digits > 1 && !starts_with_zero);
    bool has_decimals = least <= decimals && decimals <= most && has_point == (decimals > 0);
    bool has_value = value <= number_limit && !(is_negative && value == 0);
    if (!has_whole_part || !has_decimals || !has_value || !is_separator(at)) {
        at = latest;
        expected(wanted);
    }
    v[slot] = is_negative ? -value : value;
}

void read_text(std::size_t slot, bool may_hold_spaces) {
    start_value();
    at = std::min(input.find_first_of(may_hold_spaces ? "\n" : " \n", at), input.size());
    texts[slot].assign(input, latest, at - latest);
    v[slot] = Int(at - latest);
}

// Follows a text through one alternative of a pattern. Each piece takes all that it can.
struct Match {
    const std::string &text;
    std::size_t matched = 0;
    bool fits = true;

    explicit Match(std::size_t slot) : text(texts[slot]) {}

    Match &piece(Bytes allowed, Number least, Number most) {
        Int taken = 0;
        while (taken < most.value && matched < text.size() && allowed.holds(text[matched])) {
            matched++;
            taken++;
        }
        fits = fits && at_most(least, taken) && at_most(taken, most);
        return *this;
    }

    bool is_whole() const { return fits && matched == text.size(); }
};

// Repeats

// Rounds that read nothing, as of an inner repeat with a count of 0, could otherwise go on for ever.
const long max_idle_rounds = 1L << 24;
long idle_rounds;

struct Rounds {
    Int count;
    Int started = 0;
    std::size_t start = 0;

    explicit Rounds(Number wanted = number_limit) : count(wanted.value) {
        if (!at_most(0, wanted)) reject(at, "the values before this give no count of 0 or more");
    }

    bool next() {
        idle_rounds += started > 0 && at == start;
        if (idle_rounds > max_idle_rounds) expected("a repeat that reads something");
        start = at;
        return started++ < count;
    }
};

enum Kind { sorted, increasing, distinct, permutation, simple, tree, connected };

const Int max_vertices = 100000000;

// A constraint on all the rounds of one repeat together. The values of a permutation and the ends of
// an edge have been checked to be in range before they are added.
struct Structure {
    Kind kind;
    std::vector<std::size_t> slots;
    Int first;
    const char *constraint;
    Int previous = -number_limit - 1;
    std::unordered_set<std::string> keys;
    // A union-find over the vertices.
    std::vector<std::size_t> parents;
    std::size_t joins = 0;

    Structure(Kind own, std::vector<std::size_t> variables, Number size, Int from, const char *text)
        : kind(own), slots(variables), first(from), constraint(text) {
        if (kind != permutation && kind != tree && kind != connected) return;
        require(at_most(0, size) && at_most(size, max_vertices), constraint);
        if (kind == permutation) return;
        // An input that only claims to be large must cost no memory.
        require(at_most(size, Int(input.size() - at) + 1), constraint);
        for (std::size_t vertex = 0; Int(vertex) < size.value; vertex++) parents.push_back(vertex);
    }

    void add_round() { require(admits(v[slots.front()].value, v[slots.back()].value), constraint); }

    void finish() { require(joins + 1 >= parents.size(), constraint); }

    bool admits(Int value, Int last) {
        if (kind == sorted || kind == increasing) {
            Int least = previous + (kind == increasing);
            previous = value;
            return value >= least;
        }
        if (kind == tree || kind == connected) return join(value, last) || kind == connected;
        if (kind == simple) {
            std::string edge = key_of(std::min(value, last)) + key_of(std::max(value, last));
            return value != last && keys.insert(edge).second;
        }
        // A text's value is its length, so no two rounds give the same key.
        std::string key;
        for (std::size_t slot : slots) key += key_of(v[slot].value) + texts[slot];
        return keys.insert(key).second;
    }

    // The digits from the last to the first, and then the sign.
    static std::string key_of(Int value) {
        std::string key;
        for (Int rest = value < 0 ? -value : value; rest > 0; rest /= 10) {
            key += char('0' + rest % 10);
        }
        return key + (value < 0 ? '-' : '+');
    }

    std::size_t root(Int name) {
        std::size_t vertex = std::size_t(name - first);
        while (parents[vertex] != vertex) {
            parents[vertex] = parents[parents[vertex]];
            vertex = parents[vertex];
        }
        return vertex;
    }

    // Returns whether they were apart.
    bool join(Int one, Int other) {
        std::size_t upper = root(one), lower = root(other);
        parents[lower] = upper;
        joins += upper != lower;
        return upper != lower;
    }
};

// The spec

// The whole format of each group, by its argument. The first is for an input in no group.
const std::map<std::string, void (*)()> formats = {
@FORMATS@
};

#ifdef RUNS_VALIDATOR
[[noreturn]] void fail(const char *what) {
    std::perror(what);
    std::exit(1);
}

// Makes standard input give the input once more. A pipe cannot go back, so a child fills a new one.
void rewind_input() {
    if (lseek(STDIN_FILENO, -off_t(input.size()), SEEK_CUR) >= 0) return;
    int ends[2];
    if (pipe(ends) != 0) fail("pipe");
    pid_t child = fork();
    if (child < 0) fail("fork");
    if (child == 0) {
        close(ends[0]);
        dup2(ends[1], STDOUT_FILENO);
        std::fwrite(input.data(), 1, input.size(), stdout);
        std::exit(0);
    }
    dup2(ends[0], STDIN_FILENO);
    close(ends[0]);
    close(ends[1]);
}
#endif

int main(int count, char **arguments) {
    std::vector<std::string> groups;
    std::vector<char *> command;
    for (int i = 1; i < count; i++) {
        if (std::string(arguments[i]).rfind("spec_group=", 0) == 0) {
            groups.push_back(arguments[i]);
        } else {
            command.push_back(arguments[i]);
        }
    }
    if (groups.empty()) groups.push_back("");

    char buffer[1 << 16];
    while (std::size_t length = std::fread(buffer, 1, sizeof buffer, stdin)) {
        input.append(buffer, length);
    }
    if (std::ferror(stdin)) {
        std::perror("cannot read the input");
        return 1;
    }
    for (const std::string &group : groups) {
        if (formats.count(group) == 0) {
            std::fprintf(stderr, "the spec has no group for the argument %s\n", group.c_str());
            return 1;
        }
        at = latest = 0;
        idle_rounds = 0;
        formats.at(group)();
        if (!at_end()) expected("the end of the file");
    }

#ifdef RUNS_VALIDATOR
    rewind_input();
    command.push_back(nullptr);
    execvp(command[0], command.data());
    fail(command[0]);
#else
    return 42;
#endif
}
