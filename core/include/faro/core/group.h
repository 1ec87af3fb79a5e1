#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "faro/serde/objects.h"
#include "faro/serde/order.h"
#include "faro/serde/ownership.h"

#pragma GCC visibility push(default)

namespace faro {
namespace detail {

/// Values on disk. The file is mapped, so views into it last as long as it does.
class [[gnu::visibility("hidden")]] GroupFile;

/// Some consecutive values of a file.
struct GroupFrame {
  std::shared_ptr<const GroupFile> file;
  std::size_t index;
  Objects values;
};
std::shared_ptr<const GroupFrame> read_frame(const std::shared_ptr<const GroupFile>& file,
                                             std::size_t index);

/// Throws if the values would not fit in memory.
void check_fits_in_memory(const GroupFile& file);

template <class V>
class GroupMaker;

}  // namespace detail

/// The values of one key, in memory or on disk. It can be read any number of times, and by several
/// threads. A copy stays valid, and so do the views in its values for as long as it lives. A
/// reference to a value lasts only while an iterator is at that value.
template <class V>
class Group {
 public:
  // NOLINTBEGIN(readability-identifier-naming)
  using value_type = V;

  class iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = V;
    using difference_type = std::ptrdiff_t;
    using pointer = const V*;
    using reference = const V&;
    // NOLINTEND(readability-identifier-naming)

    iterator() = default;
    const V& operator*() const { return *at_; }
    const V* operator->() const { return at_; }
    iterator& operator++() {
      --left_;
      if (++at_ == stop_ && left_ > 0) enter(frame_->file, frame_->index + 1);
      return *this;
    }
    iterator operator++(int) {
      iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const iterator& other) const { return left_ == other.left_; }

   private:
    friend class Group;

    void enter(const std::shared_ptr<const detail::GroupFile>& file, std::size_t index) {
      frame_ = detail::read_frame(file, index);
      at_ = static_cast<const V*>(frame_->values.data());
      stop_ = at_ + frame_->values.size();
    }

    const V* at_ = nullptr;
    const V* stop_ = nullptr;
    std::size_t left_ = 0;
    std::shared_ptr<const detail::GroupFrame> frame_;
  };
  using const_iterator = iterator;  // NOLINT(readability-identifier-naming)

  Group() = default;
  explicit Group(std::vector<V> values) {
    own(std::make_move_iterator(values.begin()), values.size());
  }
  Group(const Group& other) {
    if (other.owner_ || other.file_) {
      share(other);
    } else if (FirstCopy* first = other.first_copy_) {
      std::call_once(first->made, [&] { first->group.own(other.values_, other.size_); });
      share(first->group);
    } else {
      own(other.values_, other.size_);
    }
  }
  Group(Group&& other) noexcept { swap(other); }
  Group& operator=(Group other) noexcept {
    swap(other);
    return *this;
  }
  ~Group() = default;

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  iterator begin() const {
    iterator first;
    first.left_ = size_;
    if (file_) {
      first.enter(file_, 0);
    } else {
      first.at_ = values_;
      first.stop_ = values_ + size_;
    }
    return first;
  }
  iterator end() const { return {}; }

  /// A std::vector<Owned<V>>.
  auto to_vector() const {
    std::vector<Owned<V>> values;
    values.reserve(size_);
    for (const V& value : *this) values.push_back(to_owned(value));
    return values;
  }

  friend bool operator==(const Group& a, const Group& b) {
    return a.size_ == b.size_ &&
           std::equal(a.begin(), a.end(), b.begin(),
                      [](const V& x, const V& y) { return faro::equal(x, y); });
  }

 private:
  friend struct Describe<Group>;
  friend class detail::GroupMaker<V>;

  struct FirstCopy;

  void share(const Group& other) {
    values_ = other.values_;
    size_ = other.size_;
    owned_bytes_ = other.owned_bytes_;
    owner_ = other.owner_;
    file_ = other.file_;
  }

  std::span<const V> in_memory() const { return {values_, file_ ? 0 : size_}; }
  std::size_t viewed_bytes() const {
    std::size_t bytes = 0;
    for (const V& value : in_memory()) bytes += detail::viewed_bytes(value);
    return bytes;
  }
  std::size_t measure() const {
    constexpr std::size_t kOwner = kHasViews<V> ? 128 : 48;
    std::size_t bytes = in_memory().size_bytes();
    for (const V& value : in_memory()) bytes += detail::outer_bytes(value);
    return empty() ? 0 : bytes + kOwner;
  }

  template <class From>
  void own(From from, std::size_t count) {
    if (count == 0) return;
    std::shared_ptr<V[]> values = std::make_shared<V[]>(count);
    std::copy_n(from, count, values.get());
    values_ = values.get();
    size_ = count;
    owned_bytes_ = measure();
    if constexpr (kHasViews<V>) {
      auto both = std::make_shared<std::pair<std::shared_ptr<V[]>, Bytes>>(values, viewed_bytes());
      std::uint8_t* to = both->second.data();
      for (V& value : std::span(values.get(), count)) {
        detail::for_each_view(value, [&](auto& view) {
          copy_bytes(to, view.data(), view.size());
          detail::assign_bytes(view, ByteView(to, view.size()));
          to += view.size();
        });
      }
      owner_ = std::move(both);
    } else {
      owner_ = std::move(values);
    }
  }

  void swap(Group& other) noexcept {
    std::swap(values_, other.values_);
    std::swap(size_, other.size_);
    std::swap(owned_bytes_, other.owned_bytes_);
    std::swap(first_copy_, other.first_copy_);
    owner_.swap(other.owner_);
    file_.swap(other.file_);
  }

  // With neither owner nor file, the values are an operator's, and a copy makes its own. If they
  // are many, only the first copy does, and the others share that.
  const V* values_ = nullptr;
  std::size_t size_ = 0;
  std::size_t owned_bytes_ = 0;
  FirstCopy* first_copy_ = nullptr;
  std::shared_ptr<const void> owner_;
  std::shared_ptr<const detail::GroupFile> file_;
};

template <class V>
struct Group<V>::FirstCopy {
  std::once_flag made;
  Group group;
};

/// A group is serialized and hashed as a list, which must then fit in memory.
template <class V>
struct Describe<Group<V>> {
  using StandIn = std::vector<V>;

  static StandIn to(const Group<V>& group) {
    if (group.file_) detail::check_fits_in_memory(*group.file_);
    StandIn values;
    values.reserve(group.size());
    for (const V& value : group) values.push_back(value);
    return values;
  }
  static Group<V> from(StandIn values) { return Group<V>(std::move(values)); }

  static std::size_t heap_bytes(const Group<V>& group) {
    return group.owner_ ? group.owned_bytes_ : group.measure();
  }
};

}  // namespace faro

#pragma GCC visibility pop
