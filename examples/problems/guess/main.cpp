#include <iostream>
#include <string>

int main() {
    std::string reply;
    for (int low = 1, high = 1000; reply != "correct";) {
        int middle = (low + high) / 2;
        std::cout << middle << std::endl;  // endl flushes
        if (!(std::cin >> reply)) return 0;
        if (reply == "higher") low = middle + 1;
        else high = middle - 1;
    }
}
