"""The checkpoints that authors publish, as data, by the name under which each is stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

FILE, FOLDER = "https://drive.google.com/file/d/", "https://drive.google.com/drive/folders/"


@dataclass(frozen=True)
class Checkpoint:
    """`network` is `module:function`, relative to `trackers`, and each of `layouts` has keywords for it.

    A file must fit one of the layouts. Unless `exact`, it may hold further tensors.
    """

    file: str
    url: str
    network: str
    layouts: tuple[Mapping[str, Any], ...] = ({},)
    exact: bool = True

    def build(self, layout: Mapping[str, Any]) -> Any:
        return resolve_name(__package__.rpartition(".")[0] + self.network)(**layout)


def _siamban(folder: str, key: str) -> Checkpoint:
    return Checkpoint(f"{folder}/model.pth", FILE + key, ".siamban.network:SiamBanNetwork")


def _siamcar(file: str) -> Checkpoint:
    return Checkpoint(file, FOLDER + "1ud0iF4Vm96TfxOddUHV1LoY-soF2zk8b", ".siamcar.network:SiamCarNetwork")


def _siamgat(file: str, key: str) -> Checkpoint:
    """The authors do not say which of their files lack the attention's biases."""
    layouts = {"biased": True}, {"biased": False}
    return Checkpoint(file, FILE + key, ".siamgat.network:SiamGatNetwork", layouts)


def _siamrpnpp(folder: str, key: str, weighted: bool) -> Checkpoint:
    layouts = ({"weighted": weighted},)
    return Checkpoint(f"{folder}/model.pth", FILE + key, ".siamrpnpp.network:SiamRpnNetwork", layouts)


def _stark(folder: str, temporal: bool) -> Checkpoint:
    file, key = (
        ("STARKST_ep0050.pth.tar", "1fSgll53ZnVKeUn22W37Nijk-b9LGhMdN")
        if temporal
        else ("STARKS_ep0500.pth.tar", "1144cEuF_yn9UwTfrSVl5wmaMK3F92q42")
    )
    layouts = ({"temporal": temporal},)
    return Checkpoint(f"{folder}/{file}", FOLDER + key, ".stark.network:StarkNetwork", layouts)


def _ostrack(file: str) -> Checkpoint:
    return Checkpoint(file, FOLDER + "1ttafo0O5S9DXK2PX0YqPvPrQ-HWJjhSy", ".ostrack.network:OsTrackNetwork")


PUBLISHED = {
    "transt.official": Checkpoint(
        "transt.pth",
        FOLDER + "1GVQV1GoW-ttDJRRqaVAtLUtubtgLhWCE",
        ".transt.tracker:build_network",
        ({"size": "full"},),
        exact=False,
    ),
    "siamban.vot": _siamban("siamban_r50_l234", "1SJwPUpTQm6xL44-8jLvDrSMhOzVsbLAZ"),
    "siamban.otb": _siamban("siamban_r50_l234_otb", "1d_z_7azA56PrnyQWkRFnZmxb1IGU-72E"),
    "siamcar.general": _siamcar("general_model.pth"),
    "siamcar.lasot": _siamcar("LaSOT_model"),
    "siamcar.got10k": _siamcar("got10k_model"),
    "siamgat.otb": _siamgat("otb_uav_model.pth", "1LKU6DuOzmLGJr-LYm4yXciJwIizbV_Zf"),
    "siamgat.lasot": _siamgat("lasot_model", "167ANy1557rcIsAjuH6_bSS_OFEvgG93s"),
    "siamgat.got10k": _siamgat("got10k_model.pth", "1g4ETsJF_jtvpn0-6XF0VGxCtg67-EFmc"),
    "siamgat.trackingnet": _siamgat("TrackingNet_model", "1D2FSYDepz8LU0D3ZsWPYdEIVpNItgHwl"),
    "siamrpnpp.vot": _siamrpnpp("siamrpn_r50_l234_dwxcorr", "1Q4-1563iPwV6wSf_lBHDj5CPFiGSlEPG", True),
    "siamrpnpp.otb": _siamrpnpp("siamrpn_r50_l234_dwxcorr_otb", "1Cx_oHu6o0gNeH7F9zZrgevfAGdyWC4D5", False),
    "stark_s50.general": _stark("baseline", temporal=False),
    "stark_s50.got10k": _stark("baseline_got10k_only", temporal=False),
    "stark_st50.general": _stark("baseline", temporal=True),
    "stark_st50.got10k": _stark("baseline_got10k_only", temporal=True),
    "ostrack.general": _ostrack("vitb_256_mae_ce_32x4_ep300/OSTrack_ep0300.pth.tar"),
    "ostrack.got10k": _ostrack("vitb_256_mae_ce_32x4_got10k_ep100/OSTrack_ep0100.pth.tar"),
    "ostrack.noce": _ostrack("vitb_256_mae_32x4_ep300/OSTrack_ep0300.pth.tar"),
}
