#include <random>

#include "app/commands.hpp"
#include "app/settings/sources.hpp"
#include "testing/unit/support.hpp"

namespace strata {
namespace {

std::string summary(const Settings& settings) {
  std::string text(settings.command != nullptr ? settings.command->name : "");
  for (const auto& [name, value] : settings.values()) {
    text += fmt::format(" {}={}", name, value.text);
  }
  return text;
}

template <class Input>
using Cases = std::vector<std::pair<Input, std::string>>;
using Words = std::vector<std::string>;

TEST(Commands, AreFoundByIdAndByName) {
  for (const Command& command : all_commands()) {
    EXPECT_EQ(&command_of(command.id), &command) << command.name;
    EXPECT_EQ(find_command(command.name), &command) << command.name;
  }
  EXPECT_EQ(find_command(""), nullptr);
}

TEST(Commands, ThatASweepCanRunHaveWhatItNeeds) {
  for (const Command& command : all_commands()) {
    if (command.workload == nullptr) continue;
    EXPECT_TRUE(command.read_speeds != nullptr) << command.name;
    for (const char* option : {"json", "ranks", "threads"}) {
      EXPECT_TRUE(command.takes(option)) << command.name << " --" << option;
    }
  }
}

TEST(CommandLine, ReadsHpcgsForms) {
  const Cases<Words> cases{{{}, ""},
                           {{"16", "24", "32", "5"}, " nx=16 ny=24 nz=32 rt=5"},
                           {{"run", "16", "--rt", "0.5", "24"}, "run nx=16 ny=24 rt=0.5"},
                           {{"--nx=32", "-t", "60"}, " nx=32 rt=60"},
                           {{"--rt=1", "--rt=2", "--dry-run"}, " dry-run=true rt=2"},
                           {{"--format", "all", "verify"}, "verify format=all"},
                           {{"other.dat", "-t", "0"}, " hpcg-dat=other.dat rt=0"},
                           {{"verify", "a.dat"}, "verify hpcg-dat=a.dat"},
                           {{"solve", "a.dat"}, "solve matrix=a.dat"},
                           {{"solve", "-"}, "solve matrix=-"},
                           {{"sweep", "a.yaml"}, "sweep setup=a.yaml"},
                           {{"compare", "a", "b"}, "compare results=a\nb\n"},
                           {{"--bogus", "-h"}, "help"}};
  for (const auto& [words, expected] : cases) {
    EXPECT_EQ(summary(parse_command_line(words)), expected);
  }
}

TEST(CommandLine, NamesWhatItRefuses) {
  const Cases<Words> cases{{{"--fromat=csr"}, "the nearest is '--format'"},
                           {{"--fromat", "csr"}, "the nearest is '--format'"},
                           {{"-nx=32"}, "--nx"},
                           {{"-n24"}, "--size"},
                           {{"--walltime=4"}, "'--walltime'; 'xhpcg --help'"},
                           {{"--rt-time=4"}, "the nearest is '--rt'"},
                           {{"verfy"}, "unknown command 'verfy'"},
                           {{"--nx=3x"}, "--nx is '3x'"},
                           {{"--nx=99999999999"}, "whole number"},
                           {{"-16"}, "whole number"},
                           {{"--rt=-1"}, "0 or more"},
                           {{"--rt=nan"}, "0 or more"},
                           {{"--nx"}, "--nx"},
                           {{"--json=", "16"}, "--json needs a value"},
                           {{"--json", "--rt=0"}, "--json needs a value"},
                           {{"16", "16", "16", "0", "7"}, "one argument too many"}};
  for (const auto& one : cases) {
    EXPECT_THAT([&] { parse_command_line(one.first); }, refuses(one.second));
  }
}

TEST(HpcgDat, ReadsFilesAsPeopleSaveThem) {
  for (const char* text :
       {"a\nb\n16 24 32\n60\n", "a\nb\n16\n24\n32\n60\n", "a\r\nb\r\n16 24 32\r\n60\r\n",
        "a\rb\r16 24 32\r60\r", "\xEF\xBB\xBFtitle\n\n16\t24\t32\n60",
        "1 2\n3\n  16 24 32  # box\n\n60 seconds\n\nsome notes\n",
        "a\nb\n# 104 104 104\n16 24 32 - the box\n60#s\n"}) {
    EXPECT_EQ(summary(parse_hpcg_dat(text)), " nx=16 ny=24 nz=32 rt=60") << text;
  }
  EXPECT_EQ(summary(parse_hpcg_dat("\n\n16 16 16\n0\n1 2 3")),
            " npx=1 npy=2 npz=3 nx=16 ny=16 nz=16 rt=0");
}

TEST(HpcgDat, RefusesGarbleByLine) {
  const Cases<std::string> cases{{"", "hpcg.dat:1:"},
                                 {"title\n16 16 16\n60\n", "hpcg.dat:3:"},
                                 {"a\nb\n16 16\n60\n", "hpcg.dat:3:"},
                                 {"a\nb\n16 16 1O4\n60\n", "hpcg.dat:3: nz is '1O4'"},
                                 {"a\nb\n16 16 16\nsixty\n", "hpcg.dat:4:"},
                                 {"a\nb\n16 16 16\n1,800\n", "hpcg.dat:4:"},
                                 {"a\nb\n16 16 16\n60\n2 2\n", "hpcg.dat:5:"}};
  for (const auto& one : cases) {
    EXPECT_THAT([&] { parse_hpcg_dat(one.first); }, refuses(one.second));
  }
}

TEST(Setup, ReadsKeysAsOptions) {
  for (const char* text :
       {"command: run\nsize: 30%\njson: out.json\ndry-run: yes\n",
        "\xEF\xBB\xBF---\r\ncommand: run\r\nsize: '30%' # x\r\njson: out.json\r\ndry-run: true"}) {
    EXPECT_EQ(summary(parse_setup(text, "dir/a.yaml")),
              "run dry-run=true json=dir/out.json size=30%");
  }
}

TEST(Setup, RefusesByLine) {
  const Cases<std::string> cases{{"rt: 0\nodering: natural\n",
                                  "a.yaml:2: unknown option 'odering'; the nearest is 'ordering'"},
                                 {"rt: 0\nrt: 1\n", "a.yaml:2: 'rt' is given twice"},
                                 {"nx: [16, 32]\n", "a.yaml:1: nx needs a single value"},
                                 {"nx:\n", "a.yaml:1: nx needs a single value"},
                                 {"\nnx: many\n", "a.yaml:2: nx is 'many'"},
                                 {"command: fly\n", "a.yaml:1: unknown command"},
                                 {"setup: b.yaml\n", "another setup"},
                                 {"rt: 0\n---\nrt: 1\n", "second YAML document"},
                                 {"# nothing\n", "holds no options"},
                                 {"- rt\n", "'key: value'"},
                                 {"rt: 0\n  nx: 16\n", "a.yaml:2: this is not valid YAML"},
                                 {std::string(100000, '['), "not valid YAML"}};
  for (const auto& one : cases) {
    EXPECT_THAT([&] { parse_setup(one.first, "a.yaml"); }, refuses(one.second));
  }
}

TEST(Settings, TakeTheBoxFromOneSource) {
  Settings settings = parse_command_line({"--nx=32"});
  settings.fall_back_on(parse_setup("size: 64\nrt: 7\n", "a.yaml"));
  settings.fall_back_on(parse_hpcg_dat("\n\n104 104 104\n60\n1 1 2\n"));
  EXPECT_EQ(summary(settings), " npx=1 npy=1 npz=2 nx=32 rt=7");
}

TEST(Parsers, AnswerDamagedFilesWithSettingsOrAnInputError) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  const std::string alphabet = "0123456789 \t\r\n:#-+.%[]{}&*!|'\"nxe";
  int refused = 0;
  constexpr int rounds = 2000;
  for (int round = 0; round < rounds; ++round) {
    const bool yaml = round % 2 == 0;
    std::string text = yaml ? "size: 32\nrt: 0\nformat: csr\n" : "a\nb\n16 24 32\n60\n1 1 1\n";
    for (int edit = 0; edit < 3; ++edit) {
      text[random() % text.size()] = alphabet[random() % alphabet.size()];
    }
    try {
      yaml ? parse_setup(text, "a.yaml") : parse_hpcg_dat(text);
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), testing::ContainsRegex("^(a.yaml|hpcg.dat):[0-9]+: ")) << text;
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, rounds);
}

}  // namespace
}  // namespace strata
