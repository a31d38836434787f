"""Who can read an installation's Lessons, and what writers are told about that."""

from s3rm.environment import Environment

PRIVATE = "S3RM_PRIVATE"

_NOTICES = {
    (False, "en"): "Lessons, their history and kept files are public to whoever can reach this "
    "service. Keep unpublished results, personal data and credentials out.",
    (True, "en"): "This memory is private: only the lab's accounts and tokens can read it. "
    "Unpublished results may go in. Keep personal data and credentials out.",
    (False, "ko"): "메모와 그 역사, 보관한 파일은 이 서비스에 접속할 수 있는 누구에게나 "
    "공개됩니다. 미발표 결과, 개인 정보, 인증 정보는 적지 마세요.",
    (True, "ko"): "이 메모리는 비공개이며 연구실의 계정과 토큰으로만 읽을 수 있습니다. "
    "미발표 결과는 적어도 됩니다. 개인 정보와 인증 정보는 적지 마세요.",
}


def is_private(env: Environment) -> bool:
    return env.flag(PRIVATE)


def notice(*, private: bool, language: str = "en") -> str:
    return _NOTICES[private, language]
