"""Edge values by type, and the arguments that make sense for certain functions."""


def words(text: str) -> list[str]:
    return [word.strip() for word in text.split(" ; ")]


def strings(text: str) -> list[str]:
    return ["'" + word.replace("\\", "\\\\").replace("'", "\\'") + "'" for word in text.split("¦")]


NUMERALS = strings(
    "0¦1¦-1¦ 12 ¦+7¦007¦1.5¦-2.5¦.5¦3.¦1e2¦1E-2¦1d¦127¦128¦2147483648¦9223372036854775808¦NaN¦"
    "-inf¦Infinity¦0x1F¦1_0¦- 1¦true¦N¦1,5¦¦12345.678951¦-0.0¦ff¦1-2¦1 02:03:04.5"
)
MOMENTS = strings(
    "2024-02-29¦2023-02-29¦2024¦2024-3¦2024-3-1 ¦2024-03-10 02:30:00¦2024-11-03T01:30:00.123456789¦"
    "2020-01-01 1:2¦2020-01-01 10¦1999-12-31 23:59:59Z¦2020-06-01 12:00:00 +05:30¦0001-01-01¦"
    "2020-06-01 12:00:00 Europe/Paris¦2020-01-01 24:00:00¦2020-01-01x¦2020-01-01 junk¦-0044-03-15¦"
    "+12345-01-01¦20240229¦29/02/2024¦Feb 29, 2024¦2024-02-29 03:04 pm¦24-02-29¦2020-01-01T¦"
    "2020-01-01 00:00:00.¦2020-01-01 00:00:00 utc¦2020-01-01 00:00:00-8¦1582-10-10¦2024-060"
)
TEXTS = strings(
    "¦ ¦a¦abc¦Abc dEF  g¦  pad  ¦a,b,,c¦aaa¦a.b.c¦%_\\¦it's¦é¦Straße İ ǆ ΣΑΣ¦日本語 😀¦ab12 cd345¦"
    "b¦,¦aa¦Robert¦79927398713¦YWJj¦a%20b+c¦k:1,j:2¦https://u:p@ex.org:80/a/b?x=1&y=%20#f"
) + ["'a\\nb\\r\\n'", "'\\tx\\u00a0'"]
JSON = strings('{"a":1,"b":[1,{"c":"x"}]}¦[1,2,[3]]¦{"a":null}¦{"a":1.50,"a":2}¦{¦"s"¦[]¦')

# Each becomes two columns of t, and its values are also used as literals.
POOLS: dict[str, list[str]] = {
    "boolean": words("true ; false"),
    "tinyint": words("0Y ; 1Y ; -1Y ; 7Y ; 127Y ; -128Y"),
    "smallint": words("0S ; 2S ; -3S ; 250S ; 32767S ; -32768S"),
    "int": words("0 ; 1 ; -1 ; 2 ; 3 ; -2 ; 5 ; 12 ; 16 ; 31 ; 2024 ; 2147483647 ; -2147483648"),
    "bigint": words(
        "0L ; 1L ; -1L ; 3L ; 65L ; -15L ; 1700000000L ; 9007199254740993L ; "
        "9223372036854775807L ; -9223372036854775808L"
    ),
    "float": words(
        "0F ; -0F ; 1F ; 0.1F ; -2.5F ; 16777216F ; 3e38F ; float('nan') ; float('inf')"
    ),
    "double": words(
        "0D ; -0D ; 1D ; -1D ; 0.5D ; 2.5D ; -3.5D ; 1.005D ; 1e-7 ; 1234567.891D ; 1e10 ; 1e300 ; "
        "double('nan') ; double('inf') ; double('-inf')"
    ),
    "decimal(5,2)": words("0.00 ; 0.05 ; -0.50 ; 1.25 ; 2.50 ; -2.55 ; 999.99 ; -999.99 ; 10.00"),
    "decimal(18,4)": words("0.0001 ; 3.0 ; -7.5 ; 99999999999999.9999 ; 123456.789"),
    "decimal(38,18)": words(
        "0.0 ; 1.5 ; -0.000000000000000005 ; 3.141592653589793238 ; "
        "-99999999999999999999.999999999999999999"
    ),
    "string": TEXTS,
    "binary": words("X'' ; X'00' ; X'616263' ; X'C3A9' ; X'FF80' ; X'2061' ; X'0102030405'"),
    "date": [
        f"DATE'{day}'"
        for day in words(
            "1970-01-01 ; 1969-12-31 ; 2024-02-29 ; 2023-01-31 ; 2021-01-03 ; 2024-03-10 ; "
            "2024-12-30 ; 1582-10-04 ; 0001-01-01 ; 9999-12-31 ; 1900-02-28"
        )
    ],
    "timestamp": [
        f"TIMESTAMP'{time}'"
        for time in words(
            "1970-01-01 00:00:00Z ; 1969-12-31 23:59:58.5Z ; 2024-03-10 07:00:00Z ; "
            "2024-03-09 07:30:00Z ; 2024-11-03 05:30:00Z ; 2024-11-03 06:30:15.123456Z ; "
            "2024-02-29 12:00:00 ; 2023-01-31 00:00:01 ; 1800-06-01 12:00:00Z ; 2300-07-01 23:59:59"
        )
    ],
    "timestamp_ntz": [
        f"TIMESTAMP_NTZ'{time}'"
        for time in words(
            "1970-01-01 ; 1969-12-31 23:59:59.999999 ; 2024-03-10 02:30:00 ; 2024-11-03 01:30:00 ; "
            "2020-01-31 13:14:15.5 ; 0001-01-01"
        )
    ],
    "interval year to month": words(
        "INTERVAL 1 MONTH ; INTERVAL '-1-1' YEAR TO MONTH ; INTERVAL 0 YEARS ; INTERVAL 25 YEARS"
    ),
    "interval day to second": words(
        "INTERVAL 1 DAY ; INTERVAL '-1 02:03:04.5' DAY TO SECOND ; INTERVAL 0 SECONDS ; "
        "INTERVAL 36 HOURS ; INTERVAL '90:05' MINUTE TO SECOND ; INTERVAL 1 MICROSECOND"
    ),
    "array<int>": words(
        "array(1) ; array(3, 1, 2, 1) ; array(2, NULL, -1) ; array_remove(array(1), 1) ; "
        "array(int(NULL)) ; array(1, NULL)"
    ),
    "array<string>": words("array('a') ; array('b', '', 'é', 'b') ; array('a', NULL, 'B')"),
    "array<double>": words("array(0D, 1.5D) ; array(double('nan'), NULL, 1D, double('nan'))"),
    "array<array<int>>": words("array(array(1, 2), array(3)) ; array(array(1, NULL), NULL)"),
    "map<string,int>": words("map('a', 1) ; map('b', 2, 'a', NULL) ; map('', 0, 'é', -1)"),
    "struct<a:int,b:string>": words(
        "named_struct('a', 1, 'b', 'x') ; named_struct('a', int(NULL), 'b', '') ; "
        "named_struct('a', 1, 'b', string(NULL))"
    ),
}
STRING_COLUMNS = {"numerals": NUMERALS, "moments": MOMENTS, "json": JSON}

SMALL = words("-2 ; -1 ; 0 ; 1 ; 2 ; 3 ; 7 ; small")
REGEXES = strings(
    r"a¦¦^a¦c$¦.¦\s+¦(\w)(\d+)?¦[a-c&&[^b]]¦(?i)É|A¦a*¦\b¦,¦[.]¦\p{Lu}¦\p{Alpha}+¦(?m)^.¦(a)|b¦"
    r"\u00e9¦(?<n>[^\d\s]{2})¦(?s).$¦\Q.\E¦(?iu)É¦[\w-.]+¦(a)\1¦(?<=a)\W¦(¦x{¦[^a[b]]"
)
TIME_PATTERNS = strings(
    "yyyy-MM-dd¦yyyyMMdd¦dd/MM/yyyy¦MMM d, y¦yyyy-MM-dd HH:mm:ss¦yy-M-d¦yyyy-MM-dd hh:mm a¦"
    "yyyy-DDD¦yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSS¦yyyy-MM-dd[ HH:mm:ss[XXX]]¦EEEE, MMMM d G¦"
    "E Q QQQ QQQQ F¦yyyy¦k K h H m s S¦X XX x xxx Z ZZZZ ZZZZZ O¦"
    "yyyy-MM-dd HH:mm:ss VV¦YYYY¦yyyy-MM-dd HH:mm:ss XXX"
)
ZONES = strings("UTC¦Asia/Kolkata¦America/Los_Angeles¦+01:00¦GMT-3¦PST¦Nowhere¦Australia/Lord_Howe")
UNITS = strings("year¦YY¦quarter¦MM¦week¦day¦DD¦hour¦minute¦second¦millisecond¦century")
FIELDS = strings("year¦yearofweek¦qtr¦month¦week¦day¦dow¦dow_iso¦doy¦hour¦minute¦second")
CHARSETS = strings("utf-8¦UTF-16¦utf-16le¦UTF-32¦US-ASCII¦ISO-8859-1")
NUMBER_FORMATS = strings("999¦000.00¦9,999.9¦$99.99¦S999¦999.99S¦99MI¦999PR¦0G000D0¦9.999")
TAME = words("id ; small ; tinyint_1 ; decimal_5_2__1 ; double(decimal_5_2__0)")
PREDICATES = words("x -> x IS NULL ; x -> x = x ; x -> string(x) > '1'")

# By the names of functions, and then by the place of an argument.
HINTS: dict[str, dict[int, list[str]]] = {
    "rlike regexp regexp_like regexp_count regexp_substr regexp_instr": {1: REGEXES},
    "regexp_extract regexp_extract_all split": {1: REGEXES, 2: SMALL},
    "regexp_replace": {1: REGEXES, 2: strings(r"¦-¦<$0>¦$1¦\$¦${n}¦$"), 3: SMALL},
    "like ilike": {1: strings(r"%¦a%¦_¦%B_¦\%%¦%\\¦a\b¦__語%¦#%%"), 2: strings("#¦\\")},
    "date_format from_unixtime": {1: TIME_PATTERNS},
    "to_date try_to_date to_timestamp try_to_timestamp to_timestamp_ltz to_timestamp_ntz "
    "unix_timestamp to_unix_timestamp": {0: ["moments"] * 9 + ["date_0"], 1: TIME_PATTERNS},
    "to_char to_varchar": {1: TIME_PATTERNS[:5] + NUMBER_FORMATS + strings("hex¦base64")},
    "to_number try_to_number": {0: ["numerals"], 1: NUMBER_FORMATS},
    "from_utc_timestamp to_utc_timestamp": {1: ZONES},
    "convert_timezone": {0: ZONES, 1: [*ZONES, "timestamp_ntz_0"]},
    "trunc": {1: UNITS},
    "date_trunc": {0: UNITS},
    "date_part datepart extract": {0: FIELDS},
    "timestampadd timestampdiff timediff": {0: words("YEAR ; MONTH ; WEEK ; DAY ; HOUR ; SECOND")},
    "next_day": {1: strings("mo¦TUE¦Sunday¦x")},
    "make_timestamp make_timestamp_ltz make_timestamp_ntz try_make_timestamp "
    "try_make_timestamp_ltz try_make_timestamp_ntz": {
        **{0: ["2024", "int_0"], 1: ["3", "11"], 2: ["3", "10", "int_1"], 3: ["1", "2", "small"]},
        **{4: ["30"], 5: ["60", "1.5", "decimal_5_2__0"], 6: ZONES[:6]},
    },
    "encode decode": {1: CHARSETS},
    "to_binary try_to_binary": {1: strings("hex¦base64¦utf-8")},
    "sha2": {1: words("0 ; 224 ; 256 ; 384 ; 512 ; 1")},
    "conv": {0: ["numerals"], 1: words("2 ; 10 ; 16 ; 37"), 2: words("2 ; -10 ; 16 ; 36")},
    "round bround ceil ceiling floor": {1: SMALL[:-1]},
    "format_number": {1: SMALL + strings("#,##0.00¦0.###¦#")},
    "format_string printf": {
        0: strings("%s¦%d¦%5s|%-5s|¦%05d %x¦%,d%%¦%.2f¦%10.3e¦%2$s %1$S¦%b %c¦%+,.1f¦%.2s%n¦%o")
    },
    "parse_url try_parse_url": {
        0: [
            "string_0",
            *strings("http://a.b/c?x=1¦//h¦a:b¦/p#f¦http://a_b/¦http://[::1]:8/?x&x=2"),
        ],
        1: strings("HOST¦PATH¦QUERY¦REF¦PROTOCOL¦FILE¦AUTHORITY¦USERINFO¦host"),
        2: strings("x¦y"),
    },
    "mask": {place: [*strings("*¦é"), "NULL"] for place in range(1, 5)},
    "space": {0: SMALL},
    "repeat lpad rpad array_repeat array_insert lag lead nth_value": {1: SMALL},
    # With extreme values, Spark's answer depends on the order of its steps.
    "sum try_sum avg mean try_avg": {
        0: words("tinyint_0 ; int_0 ; decimal_5_2__0 ; decimal_18_4__1 ; float_0 ; double_0")
    },
    "stddev std stddev_samp stddev_pop variance var_samp var_pop skewness kurtosis covar_pop "
    "covar_samp corr regr_sxx regr_syy regr_sxy regr_slope regr_intercept regr_r2 regr_avgx "
    "regr_avgy": {0: TAME, 1: TAME},
    # Spark keeps each NaN in a set.
    "collect_set": {0: [*TAME, "string_0", "date_0", "array_int__0"]},
    # Spark rounds a decimal to 34 digits as it changes its sign.
    "abs negative": {
        0: words(
            "tinyint_0 ; int_0 ; bigint_0 ; float_0 ; double_0 ; decimal_18_4__0 ; numerals ; "
            "interval_year_to_month_0 ; interval_day_to_second_0"
        )
    },
    "min_by max_by": {1: ["id", "string(id)"]},
    "ntile stack": {0: ["2", "3"]},
    "sequence": {0: SMALL, 1: SMALL, 2: SMALL},
    "get_json_object": {0: ["json"], 1: strings("$¦$.a¦$.b[1].c¦$[0]¦$.b[*]¦$['a']¦a")},
    "json_array_length json_object_keys": {0: ["json"]},
    "json_tuple": {0: ["json"], 1: strings("a¦b")},
    "from_json": {
        0: ["json"],
        2: ["map('mode', 'PERMISSIVE')"],
        1: strings("a INT¦a STRING, b STRING¦array<int>¦a DOUBLE"),
    },
    "named_struct": {0: ["'p'"], 2: ["'q'"]},
    "percentile percentile_approx approx_percentile": {
        0: [*TAME[:3], TAME[4], "date_0"],
        1: words("0 ; 0.5 ; 0.9 ; array(0.25, 1)"),
        2: ["10000"],
    },
    "filter exists forall": {1: PREDICATES},
    "transform": {1: [*PREDICATES, "(x, i) -> i", "x -> array(x)"]},
    "aggregate reduce": {1: ["''"], 2: ["(s, x) -> s || string(x)"], 3: ["s -> length(s)"]},
    "array_sort": {1: ["(a, b) -> IF(a <=> b, 0, IF(a IS NULL OR a > b, -1, 1))"]},
    "zip_with": {2: ["(a, b) -> struct(a, b)"]},
    "map_filter transform_values": {1: ["(k, v) -> v > 0"]},
    "transform_keys": {1: ["(k, v) -> k || 'x'"]},
    "map_zip_with": {2: ["(k, a, b) -> coalesce(a, b)"]},
}
