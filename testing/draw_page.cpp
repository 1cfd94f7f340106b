// Prints the page of a JSON result. The tests so get the pages of machines that they cannot run on.
#include <iostream>
#include <span>

#include "app/page/page.hpp"

int main(int argc, char** argv) try {
  std::cout << strata::report_page(strata::read_json_object(std::span(argv, argc).back()));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
