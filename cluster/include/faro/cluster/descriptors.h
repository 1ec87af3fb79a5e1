#pragma once

#pragma GCC visibility push(default)

namespace faro {

/// Takes the place of each closed standard stream, so that no file, pipe or socket gets it. Reading
/// or writing the stream still fails.
void hold_standard_descriptors();

/// Raises the soft limit on open files to the hard one, as a JVM does.
void raise_descriptor_limit();

}  // namespace faro

#pragma GCC visibility pop
