"""Titles that are not in English, written for this test."""

import unicodedata
from dataclasses import replace

import pytest
from test_label import EXAMPLES

import difflore
from difflore import Change
from difflore.models.glossary import gist

TITLES = {
    "fix-bugs": [
        "Corrige le plantage quand le panier est vide",
        "Absturz bei leerem Warenkorb behoben",
        "CORREÇÃO DO ERRO NO CARRINHO VAZIO",
        "Sepet boşken çökme düzeltildi",
        "Sửa lỗi khi giỏ hàng trống",
        "Исправлено падение при пустой корзине",
        "修复购物车为空时的崩溃",
        "カートが空のときのクラッシュを修正",
        "إصلاح خطأ عند فراغ السلة",
    ],
    "new-features": [
        "Añade soporte para exportar pedidos",
        "Unterstützung für den CSV-Export hinzugefügt",
        "Dodano obsługę eksportu zamówień",
        "Добавлена поддержка экспорта заказов",
        "新增订单导出功能",
        "주문 내보내기 기능 추가",
    ],
    "documentation": ["Aggiorna la documentazione", "Dokumentation aktualisiert", "更新文档", "Исправлена опечатка"],
    "non-functional": ["Refatora o carrinho", "Ajoute des tests unitaires", "Обновлены зависимости", "重构购物车"],
}
OUTSIDE_THE_GLOSSARY = [
    "Rekebisha hitilafu ya kikapu",
    "Trwsio damwain yn y fasged",
    "კალათის შეცდომა",
    "🛒💥",
    "የጋሪ ስህተት",
]


@pytest.mark.parametrize("category", TITLES)
def test_a_plain_title_is_understood(category):
    labels = difflore.label(*(Change(title=title) for title in TITLES[category]))
    assert {each.title: each.category for each in labels} == dict.fromkeys(TITLES[category], category)


def test_a_diff_that_looks_like_a_feature_does_not_overrule_a_fix_with_confidence():
    labels = difflore.label(*(replace(EXAMPLES["feat"], title=title) for title in TITLES["fix-bugs"]))
    assert max(each.probabilities["new-features"] for each in labels) < 0.7


def test_a_title_that_is_not_understood_gets_an_unsure_label():
    assert max(each.confidence for each in difflore.label(*(Change(title=t) for t in OUTSIDE_THE_GLOSSARY))) < 0.7


def test_the_gist_puts_actions_first_however_accents_are_typed():
    title = "Fehlende Unterstützung für Beispiele ergänzt"
    forms = [title, title.upper(), unicodedata.normalize("NFD", title), title.replace("ü", "u").replace("ä", "a")]
    assert {gist(form) for form in forms} == {"support add missing example"}


@pytest.mark.parametrize(
    "title",
    ["Use the Corretto JDK", "Speed up the simplifier", "Read `erro` from docs/exemple.md", "Rename fehler_code"],
)
def test_english_titles_and_names_have_no_gist(title):
    assert gist(title) == ""


def test_accents_typed_apart_give_the_same_label():
    texts = [unicodedata.normalize(form, "Corrige la création du panier déjà vidé") for form in ("NFC", "NFD")]
    joined, apart = (difflore.label(Change(title=text, body=f"Détail: {text}"))[0] for text in texts)
    assert joined.probabilities == apart.probabilities
