#include "history/csv/rows.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "base/os/files.h"
#include "support/temp_folder.h"

namespace snug::history_rows_test {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::StartsWith;

const std::string kHeader = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
const std::string kSemicolons =
    "timestamp;namespace;workload;pod;container;cpu_cores;memory_bytes\n";
const std::string kRow = "1772353800,n,w,p,c,0.25,1234567\n";
const std::string kRead = "1772353800000 n/w/p/c 0.25 1234567\n";

// Its rows and warnings, or its error, without the folder's name.
std::string read(const std::string& content) {
  const TempFolder folder;
  Warnings warnings;
  std::string text;
  try {
    stream_rows(folder.write("u.csv", content), warnings, [&](const UsageRow& row) {
      text += fmt::format("{} {}/{}/{}/{} {} {}\n", row.ms, row.ns, row.workload, row.pod,
                          row.container, row.cores, row.bytes);
    });
  } catch (const Error& error) {
    text = error.what();
  }
  for (const std::string& warning : warnings.messages) text += warning;
  if (const auto at = text.find(folder.path()); at != std::string::npos) {
    text.erase(at, folder.path().size() + 1);
  }
  return text;
}

std::string with_time(const std::string& time) {
  return kHeader + '"' + time + "\",n,w,p,c,0.25,1234567\n";
}

std::string with_amounts(const std::string& cells) {
  return kHeader + "1772353800,n,w,p,c," + cells + "\n";
}

std::string utf16(const std::string& ascii) {
  std::string wide = "\xFF\xFE";
  for (const char c : ascii) wide += {c, '\0'};
  return wide;
}

TEST(UsageRows, FilesAsPeopleSaveThemReadLikeACleanOne) {
  for (
      const std::string& content : {
          kHeader + kRow,
          "\xEF\xBB\xBF" + kHeader + kRow,
          utf16(kHeader + kRow),
          "\xFE\xFF\0"s + utf16(kHeader + kRow).substr(2) + "\n",
          "sep=;\r\n" + kSemicolons + "1772353800;n;w;p;c;0,25;1.234.567\r\n;;;;;;\r\n",
          "Usage of the 12\" rack\n\n" + kHeader + "\n# a note\n" + kRow + " \n",
          kHeader + "Second export\n\xEF\xBB\xBF" + kSemicolons + "1772353800;n;w;p;c;0,25;1234567",
          "Pod\tNote\t Memory (bytes) \t\"CPU\ncores\"\tTIMESTAMP\tnamespace\tworkload\tcontainer\r"
          "p\t\"two\rlines\t\"\"café\"\"\"\t1234567\t.25\t1772353800\tn\tw\t c\u00A0\r"s,
          kHeader + "\"1772353800\", \"n\" ,\"w\",\"p\",\"c\",\"0,25\",\"1,234,567\",,\n",
      }) {
    EXPECT_EQ(read(content), kRead) << content;
  }
}

TEST(UsageRows, AnotherEncodingIsRefusedWithHowToSaveIt) {
  EXPECT_THAT(read(kHeader + "1772353800,café,w,p,c,1,1\n"), HasSubstr("café/w"));
  EXPECT_EQ(read(kHeader + "1772353800,caf\xE9,w,p,c,1,1\n"),
            "u.csv:2: the text is not UTF-8. Save the file as UTF-8, which a spreadsheet calls "
            "\"CSV UTF-8\".");
}

TEST(UsageRows, ReadsEverySpellingOfATime) {
  for (const char* time :
       {"1772353800000", "1772353800000000", "1772353800000000000", "1772353800.0", "1772353800,0",
        "1.7723538E+09", "1,7723538E+09", "1,772,353,800", "2026-03-01T08:30:00Z",
        "2026-03-01T09:30:00+01:00", "2026-03-01 08:30", "2026/3/1 8:30:00,0",
        "2026-03-01 08:30:00 +0000 UTC"}) {
    EXPECT_EQ(read(with_time(time)), kRead) << time;
  }
}

TEST(UsageRows, ReadsEverySpellingOfANumber) {
  for (const char* cells : {"2.5e-1,1.234567E+06", "+0.25,1 234 567", "0.25,1\u202F234\u202F567",
                            "0.25,1'234’567", "0.25,\"12,34,567.00\"", "\"2,5E-01\",1234567"}) {
    EXPECT_EQ(read(with_amounts(cells)), kRead) << cells;
  }
}

TEST(UsageRows, TheRestOfTheFileSettlesALoneMark) {
  EXPECT_THAT(read(kSemicolons + "1772353800;n;w;p;c;1,234;524.288\n"), HasSubstr(" 1.234 524288"));
  EXPECT_THAT(read(with_amounts("1.234,\"524,288\"") + kRow), HasSubstr(" 1.234 524288"));
  EXPECT_EQ(
      read(with_amounts("\"1,234\",1234567") + kRow),
      "u.csv:2: in cpu_cores '1,234', the ',' could mark decimals or thousands. Save the file "
      "without thousands separators, with a decimal point and in whole bytes.");
  EXPECT_THAT(read(with_amounts("0.5,524.288")), StartsWith("u.csv:2: in memory_bytes '524.288'"));
}

TEST(UsageRows, ARoundTimeIsBelievedOnlyAmongExactOnes) {
  const std::string exact = "1699999940,n,w,p,c,1,1\n";
  EXPECT_THAT(read(with_time("1.7e+09") + exact), StartsWith("1700000000000 "));
  EXPECT_EQ(read(with_time("1.7E+09") + kRow),
            "u.csv:2: timestamp '1.7E+09' has been rounded, and the time of day is lost. Export "
            "times in full, as Unix seconds or like 2026-03-01T08:30:00Z.");
}

TEST(UsageRows, AFooterIsLeftOutWithAWarning) {
  EXPECT_EQ(read(kHeader + kRow + "Total,,,,,1,2\n"),
            kRead +
                "u.csv:3: 'Total,,,,,1,2' is not a row of usage; it was taken for a footer and "
                "left out.");
}

TEST(UsageRows, NamesTheLineAndCauseOfAFault) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "u.csv has no header. A usage file starts with timestamp,"},
      {kRow, "u.csv has no header."},
      {kHeader, "u.csv has a header but no rows."},
      {"x\ntimestamp,namespace,workload,pod,container,cpu\n",
       "u.csv:2: the header lacks cpu_cores, memory_bytes."},
      {"pod," + kHeader, "u.csv:1: the header has the column pod twice."},
      {"PK\3\4", "u.csv is a workbook or a zip archive, not CSV."},
      {"t\0i\0"s, "u.csv is not a text file."},
      {with_time("01/03/2026 08:30"), "u.csv:2: timestamp '01/03/2026 08:30' does not start with"},
      {with_time("46082.354"), "u.csv:2: timestamp '46082.354' is a spreadsheet's day number."},
      {with_time("2026-03-01"), "u.csv:2: timestamp '2026-03-01' has been rounded"},
      {with_time("202603010830"), "u.csv:2: timestamp '202603010830' is not a time."},
      {with_time(""), "u.csv:2: timestamp '' is not a time."},
      {with_amounts("-0.1,1"), "u.csv:2: cpu_cores '-0.1' is negative."},
      {with_amounts("1,NaN"), "u.csv:2: memory_bytes 'NaN' is not a number."},
      {with_amounts("250m,1"), "u.csv:2: cpu_cores '250m' is not a number."},
      {with_amounts("0.1.2,1"), "u.csv:2: cpu_cores '0.1.2' is not a number."},
      {with_amounts("1,1e30"), "u.csv:2: memory_bytes '1e30' is too large to be true."},
      {with_amounts("0,25,1"), "u.csv:2: the row has 8 cells and the header 7. Put quotes"},
      {with_amounts("1,\"2"), "u.csv:2: a quote opens here and is not closed."},
      {kHeader + "1772353800,n,,p,c,1,1\n", "u.csv:2: workload is empty."},
      {kHeader + kRow + "oops\n" + kRow, "u.csv:3: 'oops' is not a row of usage."},
      {kHeader + kRow + "17723",
       "u.csv:3: the row has 1 cell and the header 7. The file seems cut"},
      {kHeader + kRow + "1772353860,n,w,p,c,0.25,123456", "u.csv:3: the file seems cut inside"},
      {kHeader + "\r\n\r\n" + std::string((1 << 20) + 1, 'x'), "u.csv:4: the line is longer than"},
      {kHeader + "1,n,w," + std::string(513, 'p') + ",c,1,1\n", "u.csv:2: pod 'ppp"},
  };
  for (const auto& [content, message] : cases) EXPECT_THAT(read(content), StartsWith(message));
}

TEST(UsageRows, ACutGzipIsAnError) {
  const TempFolder folder;
  const std::string whole = read_file(folder.write_gzipped("u.gz", kHeader + kRow));
  EXPECT_EQ(read(whole), kRead);
  EXPECT_THAT(read(whole.substr(0, whole.size() - 6)),
              StartsWith("u.csv is a damaged or cut gzip"));
}

}  // namespace snug::history_rows_test
