// Compares an output with the answer by the problem's own rules, which the default output
// validator has no flags for. Usage: compare INPUT ANSWER FEEDBACK_FOLDER < OUTPUT

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>

// lines:   blanks at the end of a line, and empty lines at the end, do not count.
// trimmed: nor do blanks at the start of a line, and empty lines at the start.
// tokens:  no whitespace counts.
// exact:   all whitespace counts.
enum class Mode { lines, trimmed, tokens, exact };

const Mode mode = Mode::@MODE@;
const bool is_by_lines = mode == Mode::lines || mode == Mode::trimmed;
const bool ignore_case = @IGNORE_CASE@;
// A number passes within either error, but two integers must always be equal.
const bool has_tolerance = @HAS_TOLERANCE@;
const double absolute_error = @ABSOLUTE@;
const double relative_error = @RELATIVE@;

bool is_space(int byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

struct Reader {
    std::FILE *file;
    int next;
    long long line = 1;
    // The whitespace that counts before the token. The token is empty at the end of the file.
    std::string gap, token;

    explicit Reader(std::FILE *opened) : file(opened), next(getc_unlocked(opened)) {}

    void advance() {
        bool is_first = token.empty();
        gap.clear();
        token.clear();
        for (; is_space(next); next = getc_unlocked(file)) {
            if (next == '\n') {
                line++;
                while (is_by_lines && !gap.empty() && gap.back() != '\n') gap.pop_back();
            }
            bool is_indent = next != '\n' && !gap.empty() && gap.back() == '\n';
            if (mode == Mode::trimmed && (is_first || is_indent)) continue;
            if (mode != Mode::tokens) gap += char(next);
        }
        for (; next != EOF && !is_space(next); next = getc_unlocked(file)) {
            bool is_lowered = ignore_case && next >= 'A' && next <= 'Z';
            token += char(is_lowered ? next - 'A' + 'a' : next);
        }
        if (is_by_lines && token.empty()) gap.clear();
    }
};

// Gives an integer of any length one spelling, and anything else the empty one.
std::string integer(const std::string &token) {
    size_t start = token[0] == '-' || token[0] == '+';
    if (start == token.size() || token.find_first_not_of("0123456789", start) != token.npos) {
        return "";
    }
    start = token.find_first_not_of('0', start);
    if (start == token.npos) return "0";
    return (token[0] == '-' ? "-" : "") + token.substr(start);
}

// A number is decimal, so nan, inf and 0x1 are only text.
bool parse(const std::string &token, double &number) {
    if (token.find_first_not_of("0123456789+-.eE") != token.npos) return false;
    char *end;
    number = std::strtod(token.c_str(), &end);
    return *end == '\0' && std::isfinite(number);
}

bool match(const std::string &expected, const std::string &actual) {
    if (expected == actual) return true;
    if (!has_tolerance || expected.empty() || actual.empty()) return false;
    if (!integer(expected).empty() && !integer(actual).empty()) {
        return integer(expected) == integer(actual);
    }
    double wanted, got;
    if (!parse(expected, wanted) || !parse(actual, got)) return false;
    double allowed = std::max(absolute_error, relative_error * std::fabs(wanted));
    // An error of exactly the tolerance must not fail on the rounding of decimal to binary.
    double rounding = std::min(std::fabs(wanted) * DBL_EPSILON, allowed * 1e-6);
    return std::fabs(got - wanted) <= allowed + rounding;
}

int reject(const char *feedback, const Reader &expected, const Reader &actual) {
    std::string path = std::string(feedback) + "/judgemessage.txt";
    if (std::FILE *message = std::fopen(path.c_str(), "w")) {
        const char *format = match(expected.token, actual.token)
                                 ? "line %lld: the spacing differs\n"
                                 : "line %lld: expected \"%.60s\", got \"%.60s\"\n";
        std::fprintf(message, format, actual.line, expected.token.c_str(), actual.token.c_str());
        std::fclose(message);
    }
    return 43;
}

int main(int count, char **arguments) {
    std::FILE *answer = count >= 4 ? std::fopen(arguments[2], "rb") : nullptr;
    if (!answer) return 1;
    Reader expected(answer), actual(stdin);
    do {
        expected.advance();
        actual.advance();
        if (expected.gap != actual.gap || !match(expected.token, actual.token)) {
            return reject(arguments[3], expected, actual);
        }
    } while (!expected.token.empty());
    return std::ferror(answer) || std::ferror(stdin) ? 1 : 42;
}
