#pragma once

// All that an application with tables needs.

#include "faro/faro.h"
#include "faro/serde/chrono.h"
#include "faro/sql/data_frame.h"
#include "faro/sql/dataset.h"
#include "faro/sql/files.h"
#include "faro/sql/functions.h"
#include "faro/sql/session.h"
#include "faro/sql/udf.h"
