#pragma once

#include <algorithm>
#include <list>
#include <string>
#include <vector>

namespace clscope {

/// A small cache that keeps what was used most recently, up to a total cost.
template <class Value> class Recent {
public:
  explicit Recent(uint64_t budget) : budget_(budget) {}

  Value* find(const std::string& key) {
    auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found == entries_.end())
      return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return &found->value;
  }

  void put(const std::string& key, Value value, uint64_t cost = 1) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.key == key; });
    entries_.push_front({key, std::move(value), cost});
  }

  /// Drops what is over the budget and the `extra`, and returns its keys.
  std::vector<std::string> trim(uint64_t extra = 0) {
    std::vector<std::string> dropped;
    uint64_t left = budget_ + extra;
    std::erase_if(entries_, [&](const Entry& entry) {
      bool over = entry.cost > left;
      if (over)
        dropped.push_back(entry.key);
      else
        left -= entry.cost;
      return over;
    });
    return dropped;
  }

private:
  struct Entry {
    std::string key;
    Value value;
    uint64_t cost;
  };
  uint64_t budget_;
  std::list<Entry> entries_;
};

} // namespace clscope
