#pragma once

#include <set>
#include <string>

namespace strata {

/// Returns the hosts in the short form of Slurm and pdsh, such as "login,nid[0001-0128,0200]".
std::string host_list(const std::set<std::string>& hosts);

}  // namespace strata
