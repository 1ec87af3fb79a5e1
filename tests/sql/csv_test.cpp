#include <gtest/gtest.h>

#include <fstream>
#include <random>

#include "support/errors.h"
#include "text_tables.h"

namespace faro::sql {
namespace {

class Csv : public testing::Test, public TextTables {
 protected:
  Rows inferred(std::string_view text, Options options = {}) {
    options.insert({{"header", "true"}, {"inferSchema", "true"}});
    return read("csv", text, options);
  }
  static testing::AssertionResult refuses(std::initializer_list<std::string_view> words,
                                          const std::function<void()>& action) {
    return test::fails_with(ErrorCode::bad_data, words, action);
  }
  static std::string content(const std::string& path) {
    std::ifstream in(path);
    return {std::istreambuf_iterator(in), {}};
  }
};

TEST_F(Csv, HasSparksDefaults) {
  EXPECT_EQ(read("csv", "a,b\n1,\n\n\"\",\" \"\n"), (Rows{"a|b", "1|~", "| "}));
  EXPECT_EQ(last_schema, "_c0 STRING, _c1 STRING");
  EXPECT_EQ(read("csv", "a,,A,b\n1,2,3,4", {{"header", "true"}}), Rows{"1|2|3|4"});
  EXPECT_EQ(last_schema, "a0 STRING, _c1 STRING, A2 STRING, b STRING");
}

TEST_F(Csv, InfersOnlyTypesThatLoseNothing) {
  EXPECT_EQ(inferred("i,l,d,z,p,h,m,b,t,x,n\n"
                     "1,3000000000,1e3,007,+4915112345,12345678901234567890,9007199254740993,"
                     "TRUE,2024-01-02,1,\n"
                     "-2,1,NaN,1,1,1,0.5,false,2024-07-02 03:04:05Z,x,\n"),
            (Rows{"1|3000000000|1000.0|007|+4915112345|12345678901234567890|9007199254740993.0|"
                  "true|2024-01-02 00:00:00-05|1|~",
                  "-2|1|nan|1|1|1|0.5|false|2024-07-01 23:04:05-04|x|~"}));
  EXPECT_EQ(parse_schema(last_schema),
            parse_schema("i INT, l BIGINT, d DOUBLE, z STRING, p STRING, h DECIMAL(38,0), "
                         "m DECIMAL(38,1), b BOOLEAN, t TIMESTAMP, x STRING, n STRING"));
}

TEST_F(Csv, AValueBeyondTheSampleMustFit) {
  std::string start = "a,b\n";
  for (int i = 0; i < 9000; ++i) start += "1,2.5\n";
  for (const char* last : {"007,1", "1.5,1", "1,9007199254740993"}) {
    EXPECT_TRUE(refuses({"data.csv, line 9002, column", "samplingRatio"},
                        [&] { inferred(start + last, {{"samplingRatio", "0.1"}}); }));
    EXPECT_EQ(inferred(start + last, {{"samplingRatio", "1"}}).size(), 9001);
  }
}

TEST_F(Csv, ReadsFilesAsPeopleSaveThem) {
  for (const char* text : {
           "n,x,d\na,1234.5,2024-01-31\nb,2,2024-02-01\n",
           "\xef\xbb\xbfn,x,d\r\na,1234.5,2024-01-31\r\n\r\n,,\r\nb,2,2024-02-01",
           "n,x,d\ra,1234.5,2024/01/31\rb, 2 ,2024/2/1\r",
           "n;x;d\na;1.234,5;31.01.2024\nb;2;01.02.2024\n;;\n",
           "n; x; d\n\"a\"; \"1\u00a0234,5\"; 2024-01-31\nb; 2; 2024-02-01\n",
           "sep=|\nn|x|d\na|1234,5|31-Jan-2024\nb|2|Feb 1, 2024\n",
           "n\tx\td\na\t1,234.5\t1/31/2024\nb\t2\t2/1/2024\n",
           "Sales\nMade on Monday, by me\n\nn,x,d\na,1234.5,2024-01-31\nb,2,2024-02-01\n",
           "Sales;;\n;;\nn;x;d\n\"a\";\"1234,5\";2024-01-31\nb;2;2024-02-01\n",
       }) {
    EXPECT_EQ(inferred(text), (Rows{"a|1234.5|2024-01-31", "b|2.0|2024-02-01"})) << text;
    EXPECT_EQ(last_schema, "n STRING, x DOUBLE, d DATE") << text;
  }
  EXPECT_EQ(read("csv", "1,5;13/01/2024\n2;01/02/2024", {}, {"x DECIMAL(3,1), d DATE"}),
            (Rows{"1.5|2024-01-13", "2.0|2024-02-01"}));
  EXPECT_EQ(inferred("a,b\n,\n1,2", {{"skipEmptyRows", "false"}}), (Rows{"~|~", "1|2"}));
}

TEST_F(Csv, AsksWhereAFileIsAmbiguous) {
  const char* dates = "a,d\n1,01/02/2024\n";
  EXPECT_TRUE(refuses({"line 2", "01/02/2024", "dateFormat"}, [&] { inferred(dates); }));
  EXPECT_EQ(inferred(dates, {{"dateFormat", "MM/dd/yyyy"}}), Rows{"1|2024-01-02"});
  const char* numbers = "a;x\n1;1,234\n";
  EXPECT_TRUE(refuses({"line 2", "1,234", "decimalSeparator"}, [&] { inferred(numbers); }));
  EXPECT_EQ(inferred(numbers, {{"decimalSeparator", "."}}), Rows{"1|1234"});
  EXPECT_EQ(inferred(numbers, {{"decimalSeparator", ","}}), Rows{"1|1.234"});
  EXPECT_TRUE(refuses({"decimalSeparator"}, [&] { inferred("a;x\n1;1.234\n"); }));
  EXPECT_TRUE(refuses({"option sep"}, [&] { read("csv", "1,5;2\n3,5;4\n"); }));
  const char* title = "Sales,,\nn,2023,2024\na,1,2\n";
  EXPECT_TRUE(refuses({"line 1", "skipRows"}, [&] { inferred(title); }));
  EXPECT_EQ(inferred(title, {{"skipRows", "1"}}), Rows{"a|1|2"});
}

TEST_F(Csv, NamesTheEncoding) {
  EXPECT_TRUE(refuses({"line 3", "encoding"}, [&] { inferred("a\nb\n\xe9\n"); }));
  EXPECT_EQ(inferred("a\n\xe9\n", {{"encoding", "latin1"}}), Rows{"é"});
  const std::string wide("\xff\xfen\0\n\0x\0", 8);
  EXPECT_TRUE(refuses({"UTF-16", "encoding"}, [&] { inferred(wide); }));
  EXPECT_EQ(inferred(wide, {{"encoding", "UTF-16"}}), Rows{"x"});
}

TEST_F(Csv, TellsDoubledQuotesFromBackslashes) {
  EXPECT_EQ(read("csv", R"("a""b","C:\d\","\\e")"), Rows{R"(a"b|C:\d\|\\e)"});
  EXPECT_EQ(read("csv", R"("a\"b","C:\\d\\",\\e)"), Rows{R"(a"b|C:\d\|\\e)"});
  EXPECT_EQ(read("csv", "#x\n'a::b':: \"c \n",
                 {{"sep", "::"},
                  {"quote", "'"},
                  {"comment", "#"},
                  {"ignoreLeadingWhiteSpace", "true"},
                  {"ignoreTrailingWhiteSpace", "true"}}),
            Rows{"a::b|\"c"});
}

TEST_F(Csv, HeadersMustAgree) {
  const std::vector paths{folder.write("1.csv", "a,b\n1,2\n"), folder.write("2.csv", "b,a\n3,4\n")};
  EXPECT_TRUE(refuses({"2.csv", "1.csv", "column 1", "enforceSchema"},
                      [&] { read_files("csv", paths, {{"header", "true"}}, {}); }));
  EXPECT_TRUE(refuses({"1.csv", "the schema has \"b\""}, [&] {
    read_files("csv", {paths[0]}, {{"header", "true"}}, {"b INT, a INT"});
  }));
  EXPECT_EQ(read_files("csv", paths, {{"header", "true"}, {"enforceSchema", "true"}}, {}),
            (Rows{"1|2", "3|4"}));
}

TEST_F(Csv, ModesFailKeepOrDrop) {
  const char* text = "1,\"a\r\nb\"\r\nx,c\r\n3\r\n4,d,e\r\n5,f\r\n";
  const char* schema = "i INT, s STRING, _corrupt_record STRING";
  EXPECT_TRUE(refuses({"data.csv, line 3, column 1 \"i\": \"x\" is no INT"},
                      [&] { read("csv", text, {}, {schema, 4}); }));
  EXPECT_TRUE(refuses({"line 4, column 2", "1 field and not 2"},
                      [&] { read("csv", text, {}, {schema, 4, {1}}); }));
  EXPECT_EQ(read("csv", text, {{"mode", "permissive"}}, {schema}),
            (Rows{"1|a\r\nb|~", "~|c|x,c", "3|~|3", "4|d|4,d,e", "5|f|~"}));
  EXPECT_EQ(read("csv", text, {{"mode", "DROPMALFORMED"}}, {.schema = schema, .wanted = {1}}),
            (Rows{"a\r\nb", "f"}));
}

TEST_F(Csv, AnOpenQuoteSwallowsNoRows) {
  const char* text = "1,a\n2,\"b\n3,c\n";
  EXPECT_TRUE(refuses({"line 2, column 2", "not closed"},
                      [&] { read("csv", text, {{"mode", "DROPMALFORMED"}}); }));
  EXPECT_EQ(read("csv", text, {{"mode", "DROPMALFORMED"}, {"multiLine", "false"}}),
            (Rows{"1|a", "3|c"}));
  const std::string large = "1,\"" + std::string(4 * kMiB + 1, 'x') + "\"\n";
  EXPECT_TRUE(refuses({"4 MiB", "multiLine"}, [&] { read("csv", large); }));
  EXPECT_EQ(read("csv", large, {{"multiLine", "true"}}).at(0).size(), 4 * kMiB + 3);
}

TEST_F(Csv, SplitsNeverCutQuotedLines) {
  std::mt19937 random(7);
  // With few kinds of pieces, the inside of a value looks just like records.
  for (const std::vector<std::string>& pieces : std::vector<std::vector<std::string>>{
           {"\n", "\r\n", "\"", ",", "é", "1,2\n"}, {",\n"}, {std::string(3000, '\n') + "1,2"}}) {
    std::string text = "\xef\xbb\xbfi,s\n";
    Rows expected;
    while (text.size() < 60'000) {
      std::string value;
      for (auto count = random() % 9; count > 0; --count) value += pieces[random() % pieces.size()];
      text += std::to_string(expected.size()) + ",\"";
      for (const char c : value) text.append(c == '"' ? 2 : 1, c);
      text += random() % 2 == 0 ? "\"\n" : "\"\r\n";
      expected.push_back(std::to_string(expected.size()) + "|" + value);
    }
    EXPECT_EQ(read("csv", text, {{"header", "true"}}, {.split_size = 4999}), expected);
  }
  for (const std::uint64_t size : {1, 2, 3, 5}) {
    EXPECT_EQ(read("csv", "\xef\xbb\xbfx,\"\n\"\r\ny,z\r\n", {}, {.split_size = size}),
              (Rows{"x|\n", "y|z"}));
  }
}

TEST_F(Csv, TimesAreInTheSessionsZone) {
  EXPECT_EQ(read("csv", "2024-03-10 02:30\n2024-11-03 01:30\n2024-11-03 02:00\n1/13/2024 12:05 AM",
                 {}, {"t TIMESTAMP"}),
            (Rows{"2024-03-10 03:30:00-04", "2024-11-03 01:30:00-04", "2024-11-03 02:00:00-05",
                  "2024-01-13 00:05:00-05"}));
  EXPECT_EQ(read("csv", "05 Jan 24 at 3:04 PM\n05 Jan 24",
                 {{"timestampFormat", "dd MMM yy[ 'at' h:mm a]"}, {"timeZone", "Asia/Kolkata"}},
                 {"t TIMESTAMP"}),
            (Rows{"2024-01-05 04:34:00-05", "2024-01-04 13:30:00-05"}));
}

TEST_F(Csv, RefusesValuesThatDoNotFit) {
  for (const auto& [type, value] : {std::pair{"BYTE", "128"},
                                    {"INT", "1.5"},
                                    {"FLOAT", "1e39"},
                                    {"DECIMAL(3,1)", "99.95"},
                                    {"DATE", "2023-02-29"},
                                    {"DATE", "2024-01-01 10:00"},
                                    {"BOOLEAN", "yes"},
                                    {"TIMESTAMP_NTZ", "2024-01-01T10:00Z"}}) {
    const Reading reading{std::string("v ") + type};
    const std::string text = value;
    EXPECT_TRUE(refuses({"line 1", value}, [&] { read("csv", text, {}, reading); }));
  }
  EXPECT_EQ(read("csv", "-1.25\n5E-2\nNA", {{"nullValue", "NA"}}, {"v DECIMAL(3,1)"}),
            (Rows{"-1.3", "0.1", "~"}));
}

TEST_F(Csv, RefusesBadOptions) {
  for (const Options& options : std::vector<Options>{{{"header", "yes"}},
                                                     {{"mode", "lenient"}},
                                                     {{"sep", ""}},
                                                     {{"quote", "ab"}},
                                                     {{"encoding", "klingon"}},
                                                     {{"dateFormat", "YYYY"}},
                                                     {{"dateFormat", "yyyy-mm-dd"}}}) {
    EXPECT_TRUE(test::fails_with(ErrorCode::invalid_argument, {options.begin()->first},
                                 [&] { read("csv", "a", options); }));
  }
}

// The text is Spark 4.1's, but for the microseconds, which Spark cuts.
TEST_F(Csv, WritesAsSparkDoes) {
  const std::string query = R"(FROM (VALUES
      ('a"b\c,d', 'nan'::DOUBLE, -1.5::DECIMAL(20,2), TIMESTAMPTZ '2024-07-01 01:02:03.123456',
       TIMESTAMP '2024-07-01 01:02:03.5', DATE '12345-01-01', 'x'::BLOB),
      ('', 1e10, 0, TIMESTAMPTZ '1800-07-01 01:02:03', NULL, DATE '0001-01-01', NULL),
      (NULL, NULL, NULL, NULL, NULL, NULL, NULL)))";
  const std::string path = write("csv", query);
  EXPECT_EQ(content(path),
            R"("a\"b\\c,d",NaN,-1.50,2024-07-01T01:02:03.123456-04:00,2024-07-01T01:02:03.500,)"
            "+12345-01-01,x\n"
            "\"\",1.0E10,0.00,1800-07-01T01:02:03.000-04:56:02,,0001-01-01,\n,,,,,,\n");
  EXPECT_EQ(read_files("csv", {path}, {}, {last_schema}), rows_of(query));
  EXPECT_EQ(read("csv", "[00 FF 41]", {}, {"b BINARY"}), Rows{R"(\x00\xFFA)"});
  EXPECT_TRUE(refuses({"base64"}, [&] { write("csv", R"(SELECT '\xFF'::BLOB)"); }));
  EXPECT_EQ(read_files("csv", {write("csv", "SELECT 'sep=;'")}, {}, {}), Rows{"sep=;"});
  EXPECT_EQ(content(write("csv", "SELECT NULL::INT")), "\"\"\n");
  EXPECT_EQ(read_files("csv", {write("csv", "SELECT NULL::VARCHAR")}, {}, {}),
            rows_of("SELECT NULL::VARCHAR"));
  EXPECT_TRUE(refuses({"nullValue"}, [&] { write("csv", "SELECT ''"); }));
  EXPECT_EQ(
      content(write(
          "csv", "SELECT 'NA' a, NULL b, DATE '2024-01-05' \"c;\"",
          {{"header", "true"}, {"sep", ";"}, {"nullValue", "NA"}, {"dateFormat", "E d MMMM yy"}})),
      "a;b;\"c;\"\n\"NA\";NA;Fri 5 January 24\n");
}

TEST_F(Csv, CompressedFilesComeBack) {
  const std::string query = "SELECT range i, repeat('a\n', range % 40) s FROM range(9000)";
  for (const char* compression : {"gzip", "bzip2"}) {
    const std::string path =
        write("csv", query, {{"compression", compression}, {"header", "true"}});
    EXPECT_EQ(read_files("csv", {path}, {{"header", "true"}}, {.split_size = 100}), rows_of(query));
    const std::string cut =
        folder.write("cut" + path.substr(path.rfind('.')), content(path).substr(0, 999));
    EXPECT_TRUE(refuses({"cut."}, [&] { read_files("csv", {cut}, {}, {}); }));
  }
}

}  // namespace
}  // namespace faro::sql
